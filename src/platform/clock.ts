/** Time, as the owner and the keepers see it. Tests pass one that they can move forward. */
export interface Clock {
  now(): number;
  /** Runs `action` after `ms`, and returns the way to cancel that. */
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
