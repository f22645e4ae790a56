import type { Span } from '../model/turn';

/** A pause shorter than this is an agent that thinks, not one that rests. */
const pauseMs = 2000;
/** Keeps a turn that lasts for days small. Past it the oldest rests are forgotten, which errs towards "at work". */
const mostSpans = 50;

/** The spans in which an agent showed signs of work, with one more sign at `at`. */
export function withSignAt(spans: Span[], at: number): Span[] {
  const last = spans.at(-1);
  if (last && at - last.to < pauseMs) return spans.with(-1, { from: last.from, to: at });
  const [first, second, ...rest] = spans;
  const kept =
    first && second && spans.length >= mostSpans ? [{ from: first.from, to: second.to }, ...rest] : spans;
  return [...kept, { from: at, to: at }];
}
