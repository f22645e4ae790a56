import type { FileChange } from '../model/file-change';
import type { Conflicted } from '../model/revert';
import { bytesOf, type Contents } from './contents';
import { describeAll } from './describe';
import { Disk } from './disk';
import type { Place } from './git';
import { GitIndex, type IndexUpdate } from './git-index';
import { checkoutOf, realDirectory } from './locate';
import { byPath } from './names';
import { replay, type Conflict } from './replay';
import { inverseOf, obstacles } from './rewrite';
import { rewriteOnRecord } from './rewrite-on-record';

export interface RevertRequest extends Place {
  files: FileChange[];
  contents: Contents;
  /** Of an apply that is taken back. Those that are still in conflict get their old place in the index. */
  conflicted?: Conflicted[];
  /** Called once the files are rewritten. If it throws, they are put back. */
  record?: (done: FileChange[]) => void;
}

/**
 * Takes changes back and leaves other edits in place, or changes nothing and says where they conflict.
 * Reverting `done` undoes it. Given several turns' files, oldest first, it also spares what was edited between them.
 */
export async function revert(
  request: RevertRequest,
): Promise<{ done: FileChange[] } | { conflicts: Conflict[] }> {
  const { files, contents, environment, conflicted = [], record } = request;
  const directory = await realDirectory(request.directory);
  const disk = new Disk(directory);
  const read = (name: string) => disk.save(name, contents);
  const { differences, clashes } = await replay(files.map(inverseOf).reverse(), {
    read,
    contents,
    neighbours: 'merge',
  });

  const conflicts = clashes.map(({ path, line, because }): Conflict => ({
    path,
    ...(line && { line }),
    because,
  }));
  conflicts.push(...obstacles(directory, differences));
  if (conflicts.length > 0) return { conflicts: conflicts.sort(byPath) };

  const done = await describeAll(differences, contents);
  const place = { directory, environment };
  const index = conflicted.length > 0 && (await checkoutOf(place)) ? await GitIndex.read(place) : undefined;
  const updates = index ? await entriesBefore(index, conflicted, contents) : [];
  await rewriteOnRecord({ directory, differences, contents, index, updates }, () => record?.(done));
  return { done };
}

async function entriesBefore(
  index: GitIndex,
  conflicted: Conflicted[],
  contents: Contents,
): Promise<IndexUpdate[]> {
  const updates: IndexUpdate[] = [];
  for (const { path, staged } of conflicted.filter((file) => index.unmerged.has(file.path)))
    updates.push({
      path,
      stages: [staged && (await index.store(staged.mode, await bytesOf(staged, contents)))],
    });
  return updates;
}
