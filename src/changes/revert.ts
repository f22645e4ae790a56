import type { FileChange } from '../model/file-change';
import type { Contents } from './contents';
import { describeAll } from './describe';
import { Disk } from './disk';
import type { Place } from './git';
import { realDirectory } from './locate';
import { byPath } from './names';
import { replay, type Conflict } from './replay';
import { inverseOf, obstacles, rewrite } from './rewrite';

/**
 * Takes changes back and leaves other edits in place, or changes nothing and says where they conflict.
 * Reverting `done` undoes it. Given several turns' files, oldest first, it also spares what was edited between them.
 */
export async function revert(
  request: Place & { files: FileChange[]; contents: Contents },
): Promise<{ done: FileChange[] } | { conflicts: Conflict[] }> {
  const { files, contents } = request;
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
  await rewrite(directory, differences, contents);
  return { done };
}
