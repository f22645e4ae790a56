/** Time, as the owner and the keepers see it. Tests pass one that they can move forward. */
export interface Clock {
  now(): number;
  /** Runs `action` after `ms`, and returns a function that cancels it. */
  after(ms: number, action: () => void): () => void;
}

export const systemClock: Clock = {
  now: Date.now,
  after(ms, action) {
    // Node fires a longer timer at once.
    const timer = setTimeout(action, Math.min(ms, 2 ** 31 - 1));
    return () => clearTimeout(timer);
  },
};

/** What `promise` gives, or `undefined` once `ms` have passed. The work behind it is not stopped. */
export async function withTimeout<T>(ms: number, promise: Promise<T>): Promise<T | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const timeUp = new Promise<undefined>((resolve) => (timer = setTimeout(resolve, ms, undefined)));
  try {
    return await Promise.race([promise, timeUp]);
  } finally {
    clearTimeout(timer);
  }
}

/** Acts once a condition has held without a break for `ms`. */
export class Countdown {
  private cancel: (() => void) | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly ms: number,
    private readonly act: () => void,
  ) {}

  runWhile(holds: boolean): void {
    if (holds) {
      this.cancel ??= this.clock.after(this.ms, this.act);
    } else {
      this.cancel?.();
      this.cancel = undefined;
    }
  }
}
