import { systemClock } from '../../src/platform/clock';

/** A clock that runs like the system's, and that a test can move forward. What falls due on the way happens at once. */
export function testClock() {
  let ahead = 0;
  const timers = new Set<{ due: number; fire(): void }>();
  const clock = {
    now: () => Date.now() + ahead,
    after(ms, action) {
      const cancel = () => {
        timers.delete(timer);
        cancelReal();
      };
      const timer = { due: clock.now() + ms, fire: () => (cancel(), action()) };
      const cancelReal = systemClock.after(ms, timer.fire);
      timers.add(timer);
      return cancel;
    },
    advance(ms) {
      ahead += ms;
      for (const timer of [...timers].sort((a, b) => a.due - b.due))
        if (timers.has(timer) && timer.due <= clock.now()) timer.fire();
    },
  };
  return clock;
}
