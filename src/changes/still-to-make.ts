import type { FileVersion } from '../model/file-change';
import { byEachPath, sameVersion, type Difference } from './describe';
import { replay, type Target } from './replay';
import { inverseOf } from './rewrite';

/** One file's changes, less the first ones if the target has them: made again, they would clash with their own successors. */
export async function stillToMake(changes: Difference[], target: Target): Promise<Difference[]> {
  if (changes.length < 2) return changes;
  const versions = new Map<string, FileVersion | undefined>();
  for (const { path } of byEachPath(changes))
    if (!versions.has(path)) versions.set(path, await target.read(path));
  const known = { ...target, read: (name: string) => Promise.resolve(versions.get(name)) };

  for (let count = changes.length; count > 0; count--) {
    const first = changes.slice(0, count);
    const ends = new Map(byEachPath(first).map(({ path, after }) => [path, after]));
    const isExact = [...ends].every(([path, after]) => sameVersion(after, versions.get(path)));
    if (isExact || (await holds(known, first))) return changes.slice(count);
  }
  return changes;
}

/** For a target that differs in other lines: it has the changes if taking them back and making them again alters nothing. */
async function holds(target: Target, changes: Difference[]): Promise<boolean> {
  const back = changes.map(inverseOf).reverse();
  // The last change alone rules most candidates out, for the price of one merge.
  const last = await replay(back.slice(0, 1), target);
  if (last.clashes.length > 0 || last.differences.length === 0) return false;
  const { differences, clashes } = await replay([...back, ...changes], target);
  return differences.length === 0 && clashes.length === 0;
}
