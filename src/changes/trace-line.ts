import { lineDiff, linesOf } from './line-diff';

/** A line of one version of a file. */
export interface LinePosition {
  lines: string[];
  index: number;
}

/** A line this long that occurs once in each of two versions is the same line, wherever it has moved. */
const distinctiveLength = 12;
/** How like an old line a new one must be to count as an edit of it. */
const leastLikeness = 0.5;

/** A file's lines without their white space, so that a formatter does not hide who wrote them. */
export function comparableLines(bytes: Buffer): string[] {
  return linesOf(bytes).map((line) => line.replace(/[ \t\r\n]/g, ''));
}

/** The same line in another version of the file, if it is there. */
export function findLine({ lines, index }: LinePosition, other: string[]): LinePosition | undefined {
  const edits = lineDiff(lines, other).filter(({ start }) => start <= index);
  if (edits.every(({ end }) => end <= index)) {
    const shift = edits.reduce((sum, edit) => sum + edit.lines.length - (edit.end - edit.start), 0);
    return { lines: other, index: index + shift };
  }
  const line = lines[index] ?? '';
  const occursOnce = (all: string[]) => all.includes(line) && all.indexOf(line) === all.lastIndexOf(line);
  const moved = line.length >= distinctiveLength && occursOnce(lines) && occursOnce(other);
  return moved ? { lines: other, index: other.indexOf(line) } : undefined;
}

/** The line of `before` that was edited into this one, if one is enough like it. */
export function findEarlierForm({ lines, index }: LinePosition, before: string[]): LinePosition | undefined {
  let shift = 0;
  for (const edit of lineDiff(lines, before)) {
    if (edit.start <= index && index < edit.end) {
      const scores = edit.lines.map((line) => likeness(line, lines[index] ?? ''));
      const best = scores.reduce((most, score) => Math.max(most, score), leastLikeness);
      return scores.includes(best)
        ? { lines: before, index: edit.start + shift + scores.indexOf(best) }
        : undefined;
    }
    shift += edit.lines.length - (edit.end - edit.start);
  }
  return undefined;
}

/** The share of the lines that a change added which `now` still has. A change that added none counts as whole. */
export function survivingShare(before: string[], after: string[], now: string[]): number {
  const added = lineDiff(before, after).flatMap(({ lines }) => lines.filter(Boolean));
  const present = new Set(now);
  return added.length === 0 ? 1 : added.filter((line) => present.has(line)).length / added.length;
}

/** Dice's coefficient over pairs of neighbouring characters. */
function likeness(a: string, b: string): number {
  const pairsOf = (line: string) => new Set(Array.from(line, (_, at) => line.slice(at, at + 2)));
  const [ours, theirs] = [pairsOf(a), pairsOf(b)];
  return (2 * [...ours].filter((pair) => theirs.has(pair)).length) / (ours.size + theirs.size || 1);
}
