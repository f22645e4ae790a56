import type { FileChange, FileVersion } from '../model/file-change';
import type { Contents } from './contents';
import {
  isSkipped,
  sameVersion,
  splitRenames,
  toFileChange,
  toFileChanges,
  type Difference,
} from './file-changes';
import { byPath } from './file-names';
import { groupByFile, inverseOf, replayOnto } from './replay';

type Versions = Map<string, FileVersion | undefined>;

/**
 * What several turns did together, oldest first. Each file ends as the last turn left it. What others changed between
 * two turns is on both sides, and so not in the diff. Where it cannot be told apart, the file is marked `between-turns`.
 */
export async function combineChanges(turns: Difference[][], contents: Contents): Promise<FileChange[]> {
  const changes = turns.flat();
  const counted = new Map(changes.filter(isCounted).map((file) => [sidesOf(file), file]));
  const net = new Map<string, Difference>();
  for (const ofFile of groupByFile(changes).values())
    for (const difference of await netOfFile(ofFile, contents)) net.set(difference.path, difference);

  const files = [];
  for (const difference of followRenames(net, origins(changes))) {
    const known = counted.get(sidesOf(difference));
    const { path, renamedFrom, before, after, marks } = difference;
    const sides = { ...(renamedFrom && { renamedFrom }), ...(before && { before }), ...(after && { after }) };
    files.push(
      known
        ? { path, ...sides, binary: known.binary, added: known.added, removed: known.removed, marks }
        : await toFileChange(difference, contents),
    );
  }
  return files.sort(byPath);
}

/** The same diff, made on the files as they were before the first turn, so that its patch applies there. */
export async function rebaseOnFirstVersions(
  diff: FileChange[],
  turns: Difference[][],
  contents: Contents,
): Promise<FileChange[]> {
  const { first } = firstAndLastVersions(turns.flat());
  const files = [];
  for (const file of diff) {
    const before = first.get(file.renamedFrom ?? file.path);
    const moved = before && !sameVersion(before, file.before);
    const made =
      moved &&
      (await replayOnto(new Map([[file.path, before]]), [{ ...file, renamedFrom: undefined }], contents));
    files.push(
      made && made[0] ? await toFileChange({ ...file, before, after: made[0].after }, contents) : file,
    );
  }
  return files;
}

/** The diff from the files as `a` left them to the files as `b` did. Both start from the same versions. */
export function diffBetweenResults(a: Difference[], b: Difference[]): Difference[] {
  const files = new Map(
    splitRenames(a).map((file) => [file.path, { ...inverseOf(file), marks: file.marks }]),
  );
  for (const file of splitRenames(b)) {
    const other = files.get(file.path);
    files.set(
      file.path,
      other ? { ...file, before: other.before, marks: [...new Set([...other.marks, ...file.marks])] } : file,
    );
  }
  return [...files.values()].filter(({ before, after }) => !sameVersion(before, after));
}

export function compareAttempts(a: FileChange[], b: FileChange[], contents: Contents): Promise<FileChange[]> {
  return toFileChanges(diffBetweenResults(a, b), contents);
}

/** Each path's version before the first of these changes and after the last, and whether others changed one in between. */
export function firstAndLastVersions(changes: Difference[]): {
  first: Versions;
  last: Versions;
  interrupted: boolean;
} {
  const ends = { first: new Map() as Versions, last: new Map() as Versions, interrupted: false };
  for (const { path, before, after } of splitRenames(changes)) {
    if (!ends.first.has(path)) ends.first.set(path, before);
    else if (!sameVersion(ends.last.get(path), before)) ends.interrupted = true;
    ends.last.set(path, after);
  }
  return ends;
}

/** One difference for each name that the file has had. */
async function netOfFile(changes: Difference[], contents: Contents): Promise<Difference[]> {
  const { first, last, interrupted } = firstAndLastVersions(changes);
  const marks = [...new Set(changes.flatMap((change) => change.marks))];
  if (interrupted) {
    const stretches = joinUnbroken(changes);
    const own =
      (await replayOnto(last, stretches.map(inverseOf).reverse(), contents))?.map(inverseOf) ??
      (await replayOnto(first, stretches, contents));
    if (own) return own.map((file) => ({ ...file, marks }));
    marks.push('between-turns');
  }
  return [...first]
    .map(([path, before]) => ({ path, before, after: last.get(path), marks }))
    .filter((file) => !sameVersion(file.before, file.after) || isSkipped(file));
}

/** Merges consecutive changes that nobody edited between, which saves a three-way merge for each. */
function joinUnbroken(changes: Difference[]): Difference[] {
  const joined: Difference[] = [];
  for (const change of changes) {
    const previous = joined.at(-1);
    const follows =
      previous?.path === change.path && !change.renamedFrom && sameVersion(previous.after, change.before);
    if (follows) joined[joined.length - 1] = { ...previous, after: change.after };
    else joined.push(change);
  }
  return joined.filter(({ renamedFrom, before, after }) => renamedFrom ?? !sameVersion(before, after));
}

/** Maps each renamed file's last path to its first. */
function origins(changes: Difference[]): Map<string, string> {
  const origin = new Map<string, string>();
  for (const { path, renamedFrom, after } of changes) {
    if (!after) origin.delete(path);
    if (renamedFrom === undefined) continue;
    origin.set(path, origin.get(renamedFrom) ?? renamedFrom);
    origin.delete(renamedFrom);
  }
  return origin;
}

function followRenames(net: Map<string, Difference>, origin: Map<string, string>): Difference[] {
  for (const [path, renamedFrom] of origin) {
    const [from, to] = [net.get(renamedFrom), net.get(path)];
    if (!from?.before || from.after || !to?.after || to.before) continue;
    net.delete(renamedFrom);
    net.set(path, { ...to, renamedFrom, before: from.before });
  }
  return [...net.values()];
}

const isCounted = (file: Difference): file is FileChange => 'added' in file;

function sidesOf({ before, after }: Difference): string {
  return [before, after].map((side) => (side ? (side.hash ?? 'skipped') : 'none')).join();
}
