import { diffArrays } from 'diff';
import { limits } from '../model/limits';

/** The old lines from `start` up to `end` give way to `lines`. */
export interface Edit {
  start: number;
  end: number;
  lines: string[];
}

/** The search takes the square of this. Past it, the differing stretch counts as replaced whole. */
const maxEditLength = 2000;

/** The edits that turn `before` into `after`, in order and never touching each other. */
export function lineDiff(before: string[], after: string[]): Edit[] {
  const edits: Edit[] = [];
  let [start, from] = [0, 0];
  const closeAt = (end: number, to: number) => {
    if (end > start || to > from) edits.push({ start, end, lines: after.slice(from, to) });
    [start, from] = [end + 1, to + 1];
  };

  const shorter = Math.min(before.length, after.length);
  while (start < shorter && before[start] === after[start]) from = ++start;
  let tail = 0;
  while (start + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;

  const [old, fresh] = [before.slice(start, before.length - tail), after.slice(start, after.length - tail)];
  const [left, right] = [shared(old, fresh, start), shared(fresh, old, start)];
  let [i, j] = [0, 0];
  for (const part of diffArrays(left.lines, right.lines, { maxEditLength }) ?? []) {
    if (part.added) j += part.count;
    else if (part.removed) i += part.count;
    else for (let n = 0; n < part.count; n++) closeAt(left.places[i++] ?? 0, right.places[j++] ?? 0);
  }
  closeAt(before.length - tail, after.length - tail);
  return edits;
}

/** Lines with their endings, one character for each byte, so that no encoding is assumed and none is lost. */
export function linesOf(bytes: Buffer): string[] {
  return bytes.toString('latin1').match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** Git's own test, a zero byte near the start. A file that is too large to compare by lines counts too. */
export function isBinary(bytes: Buffer): boolean {
  return bytes.length > limits.textBytes || bytes.subarray(0, 8000).includes(0);
}

/** A line that the other side lacks can match nothing. Leaving those out makes a rewrite cheap. */
function shared(side: string[], other: string[], offset: number) {
  const known = new Set(other);
  return {
    lines: side.filter((line) => known.has(line)),
    places: side.flatMap((line, at) => (known.has(line) ? [offset + at] : [])),
  };
}
