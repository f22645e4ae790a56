import { setTimeout as sleep } from 'node:timers/promises';

/** Waits until `probe` returns something truthy, and returns it. A throw counts as "not yet". */
export async function until(probe, { seconds = 60, everyMs = 40, describe = () => '' } = {}) {
  let failure;
  for (const end = Date.now() + seconds * 1000; Date.now() < end; await sleep(everyMs)) {
    try {
      const value = await probe();
      if (value) return value;
    } catch (error) {
      failure = error;
    }
  }
  const condition = String(probe).replace(/\s+/g, ' ');
  throw new Error(`Gave up waiting for ${condition}\n${await describe()}`, { cause: failure });
}
