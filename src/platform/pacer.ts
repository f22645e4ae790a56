import { setImmediate } from 'node:timers/promises';

/** Short enough that typing in the editor stays smooth. */
const sliceMs = 4;

/** For long work on the host's thread: `await pause()` between its steps lets the event loop run every few milliseconds. */
export function pacer(): () => Promise<void> | undefined {
  let due = performance.now() + sliceMs;
  const rest = async () => {
    await setImmediate();
    due = performance.now() + sliceMs;
  };
  return () => (performance.now() < due ? undefined : rest());
}
