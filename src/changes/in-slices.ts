import { setImmediate } from 'node:timers/promises';

/** Too short to delay a keystroke. */
const sliceMs = 4;

/** Visits files synchronously, which is several times faster, while letting the process do other things. */
export async function inSlices<T>(items: Iterable<T>, visit: (item: T) => void): Promise<void> {
  let due = performance.now() + sliceMs;
  for (const item of items) {
    visit(item);
    if (performance.now() < due) continue;
    await setImmediate();
    due = performance.now() + sliceMs;
  }
}
