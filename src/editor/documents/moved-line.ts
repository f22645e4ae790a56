import { diffArrays } from 'diff';

/** Where a line is in another version of its file. When it is not `intact`, this is where it stood. */
export interface MovedLine {
  line: number;
  intact: boolean;
}

/** Two versions further apart than this have little in common, and comparing them would hold up the window. */
const maxEditLength = 2000;

/** Nothing, when `from` has no such line. Lines count from one. */
export function movedLine(from: string, to: string, line: number): MovedLine | undefined {
  const [old, now] = [linesOf(from), linesOf(to)];
  if (line > old.length) return undefined;
  let [passed, reached] = [0, 0];
  for (const { added, removed, count } of diffArrays(old, now, { maxEditLength }) ?? []) {
    if (!added && line <= passed + count) {
      if (removed) return { line: Math.min(reached + 1, now.length), intact: false };
      return { line: reached + line - passed, intact: true };
    }
    if (!added) passed += count;
    if (!removed) reached += count;
  }
  return { line: Math.min(line, now.length), intact: false };
}

function linesOf(text: string): string[] {
  return text.replace(/\r?\n$/, '').split(/\r?\n/);
}
