import type { FileChange, FileVersion } from '../model/file-change';
import { limits } from '../model/limits';
import { bytesOf, type Contents } from './contents';
import { isBinary, lineDiff, linesOf } from './line-diff';
import { byPath } from './names';
import { pairRenames } from './renames';

/** A change before its lines are counted. */
export type Difference = Pick<FileChange, 'path' | 'renamedFrom' | 'before' | 'after' | 'marks'>;

/** Turns differences, one for each path, into a diff: renames paired, lines counted, in order of path. */
export async function describeAll(differences: Difference[], contents: Contents): Promise<FileChange[]> {
  const files = [];
  for (const difference of await pairRenames(differences, contents))
    files.push(await describe(difference, contents));
  return files.sort(byPath);
}

export async function describe(difference: Difference, contents: Contents): Promise<FileChange> {
  const { path, renamedFrom, before, after, marks } = difference;
  const sides = { ...(renamedFrom && { renamedFrom }), ...(before && { before }), ...(after && { after }) };
  const change = { path, ...sides, binary: false, added: 0, removed: 0, marks };
  if (isSkipped(difference)) return change;
  if ([before, after].some((side) => side && side.size > limits.textBytes))
    return { ...change, binary: true };

  const [old, fresh] = await Promise.all([bytesOf(before, contents), bytesOf(after, contents)]);
  if (isBinary(old) || isBinary(fresh)) return { ...change, binary: true };
  for (const { start, end, lines } of lineDiff(linesOf(old), linesOf(fresh))) {
    change.added += lines.length;
    change.removed += end - start;
  }
  return change;
}

/** The same changes with each rename as a deletion and an addition, so that each concerns one path. */
export function byEachPath(files: Difference[]): Difference[] {
  return files.flatMap(({ path, renamedFrom, before, after, marks }): Difference[] =>
    renamedFrom === undefined
      ? [{ path, before, after, marks }]
      : [
          { path: renamedFrom, before, marks },
          { path, after, marks },
        ],
  );
}

export function isSkipped({ before, after }: Difference): boolean {
  return [before, after].some((side) => side && !side.hash);
}

/** Two skipped versions count as the same when all that is known of them is. */
export function sameVersion(a: FileVersion | undefined, b: FileVersion | undefined): boolean {
  return a?.mode === b?.mode && a?.hash === b?.hash && a?.size === b?.size;
}
