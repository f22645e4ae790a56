import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from '../../model/errors';

/** Quick after a blip, and at most half a minute late once a laptop is back on a network. */
const firstPauseMs = 500;
const longestPauseMs = 30_000;

/** Repeats a request to a chat service until it is taken, is refused for good, or `signal` aborts. */
export async function keepTrying<T>(
  request: () => Promise<T>,
  signal: AbortSignal,
  onFailure?: (error: unknown) => void,
): Promise<T> {
  for (let pauseMs = firstPauseMs; ; pauseMs = Math.min(pauseMs * 2, longestPauseMs)) {
    signal.throwIfAborted();
    try {
      return await request();
    } catch (error) {
      if (signal.aborted || hasCode(error, 'refused', 'bad-input')) throw error;
      onFailure?.(error);
      await sleep(pauseMs, undefined, { signal });
    }
  }
}
