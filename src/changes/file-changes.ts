import path from 'node:path';
import type { FileChange, FileVersion } from '../model/file-change';
import { limits } from '../model/limits';
import { bytesOf, type Contents } from './contents';
import { byPath } from './file-names';
import { isBinary, lineDiff, linesOf } from './line-diff';

/** A change before its lines are counted. */
export type Difference = Pick<FileChange, 'path' | 'renamedFrom' | 'before' | 'after' | 'marks'>;

/** Turns differences, one for each path, into a diff: renames paired, lines counted, in order of path. */
export async function toFileChanges(differences: Difference[], contents: Contents): Promise<FileChange[]> {
  const files = [];
  for (const difference of await pairRenames(differences, contents))
    files.push(await toFileChange(difference, contents));
  return files.sort(byPath);
}

export async function toFileChange(difference: Difference, contents: Contents): Promise<FileChange> {
  const { path, renamedFrom, before, after, marks } = difference;
  const sides = { ...(renamedFrom && { renamedFrom }), ...(before && { before }), ...(after && { after }) };
  const change = { path, ...sides, binary: false, added: 0, removed: 0, marks };
  if (isSkipped(difference)) return change;
  if ([before, after].some((side) => side && side.size > limits.textBytes))
    return { ...change, binary: true };

  const key = `${before?.hash ?? ''} ${after?.hash ?? ''}`;
  const counts = counted.get(key) ?? (await countLines(difference, contents));
  counted.delete(key);
  counted.set(key, counts);
  const [oldest = key] = counted.keys();
  if (counted.size > mostCounted) counted.delete(oldest);
  return { ...change, ...counts };
}

type Counts = Pick<FileChange, 'binary' | 'added' | 'removed'>;

/** By both sides' hashes, the least recently used first. A task's size is counted after each turn, and most of its files are as before. */
const counted = new Map<string, Counts>();
const mostCounted = 5000;

async function countLines({ before, after }: Difference, contents: Contents): Promise<Counts> {
  const [old, fresh] = await Promise.all([bytesOf(before, contents), bytesOf(after, contents)]);
  const counts = { binary: isBinary(old) || isBinary(fresh), added: 0, removed: 0 };
  for (const { start, end, lines } of counts.binary ? [] : lineDiff(linesOf(old), linesOf(fresh))) {
    counts.added += lines.length;
    counts.removed += end - start;
  }
  return counts;
}

/** The same changes with each rename as a deletion and an addition, so that each concerns one path. */
export function splitRenames(files: Difference[]): Difference[] {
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

/** Git's own threshold: half of the larger file is in both. */
const leastLikeness = 0.5;

/** Comparing every pair is quadratic. Past this many pairs, only files of one name are compared. */
const mostPairs = 2500;

/** Joins each deletion to the addition that holds the same content, or most of it. */
async function pairRenames(differences: Difference[], contents: Contents): Promise<Difference[]> {
  const gone = new Set(differences.filter(({ before, after }) => !after && before?.hash && before.size > 0));
  const come = new Set(differences.filter(({ before, after }) => !before && after?.hash && after.size > 0));
  const result = new Set(differences);

  const pairWithin = async (keyOf: (file: Difference) => string, choose: Choice) => {
    const groups = new Map<string, Set<Difference>>();
    const key = (file: Difference) => `${String(sideOf(file)?.mode === 'symlink')} ${keyOf(file)}`;
    for (const file of gone)
      groups.set(key(file), (groups.get(key(file)) ?? new Set<Difference>()).add(file));
    for (const to of come) {
      const group = groups.get(key(to));
      const from = group?.size ? await choose(to, group) : undefined;
      if (!from) continue;
      for (const set of [group, gone, come, result]) for (const file of [from, to]) set?.delete(file);
      const marks = [...new Set([...from.marks, ...to.marks])];
      result.add({ path: to.path, renamedFrom: from.path, before: from.before, after: to.after, marks });
    }
  };

  const nameOf = (file: Difference) => path.posix.basename(file.path);
  const first: Choice = (_to, [from]) => from;
  const alike = mostAlike(contents);
  await pairWithin((file) => `${sideOf(file)?.hash ?? ''} ${nameOf(file)}`, first);
  await pairWithin((file) => sideOf(file)?.hash ?? '', first);
  await pairWithin(nameOf, (to, group) => (group.size ** 2 <= mostPairs ? alike(to, group) : undefined));
  if (gone.size * come.size <= mostPairs) await pairWithin(() => '', alike);
  return [...result];
}

type Choice = (
  to: Difference,
  among: Set<Difference>,
) => Difference | undefined | Promise<Difference | undefined>;

const sideOf = (file: Difference): FileVersion | undefined => file.before ?? file.after;

function mostAlike(contents: Contents): Choice {
  return async (to, among) => {
    if ((to.after?.size ?? 0) > limits.textBytes) return undefined;
    const fresh = await bytesOf(to.after, contents);
    const lines = linesOf(fresh);
    let best: { from?: Difference; likeness: number } = { likeness: leastLikeness };
    for (const from of among) {
      const sizes = [from.before?.size ?? 0, fresh.length];
      if (Math.min(...sizes) / Math.max(...sizes) < best.likeness) continue;
      const likeness = sharedBytes(linesOf(await bytesOf(from.before, contents)), lines) / Math.max(...sizes);
      if (likeness >= best.likeness) best = { from, likeness };
    }
    return best.from;
  };
}

function sharedBytes(old: string[], fresh: string[]): number {
  const unused = new Map<string, number>();
  for (const line of old) unused.set(line, (unused.get(line) ?? 0) + 1);
  let bytes = 0;
  for (const line of fresh) {
    const count = unused.get(line);
    if (!count) continue;
    unused.set(line, count - 1);
    bytes += line.length;
  }
  return bytes;
}
