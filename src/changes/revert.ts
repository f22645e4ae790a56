import type { FileChange } from '../model/file-change';
import type { Conflicted, IndexUpdate, RewritePlan } from '../model/revert';
import type { Contents } from './contents';
import { byEachPath, describeAll, sameVersion, type Difference } from './describe';
import { Disk } from './disk';
import { GitIndex, inverseUpdate } from './git-index';
import { realDirectory } from './locate';
import { byPath } from './names';
import { inverseOf, replay, replayOnto, type Conflict } from './replay';
import { carryOut, obstacles, type Rewriting } from './rewrite';
import { unstaging } from './stage';

export interface RevertRequest extends Rewriting {
  files: Difference[];
  /** Changes that were applied over these. Where both made the same edit, it stays. */
  keep?: Difference[];
  /** Of an apply that is taken back. Those that are still in conflict get their old place in the index. */
  conflicted?: Conflicted[];
  /** Of a revert that is taken back. These are staged again. */
  unstaged?: IndexUpdate[];
  /** Called before anything is written. If it throws, nothing is. */
  record?: (plan: RewritePlan) => void;
}

/**
 * Takes changes back, in the index too, and leaves other edits in place. Or it changes nothing and says where they conflict.
 * Reverting `done` undoes it. Given several turns' files, oldest first, it also spares what was edited between them.
 */
export async function revert(
  request: RevertRequest,
): Promise<{ done: FileChange[] } | { conflicts: Conflict[] }> {
  const { differences, conflicts } = await previewRevert(request);
  if (conflicts.length > 0) return { conflicts };

  const place = { ...request, directory: await realDirectory(request.directory) };
  const index = await GitIndex.read(place);
  const plan = {
    files: await describeAll(differences, request.contents),
    index: index ? await indexUpdates(index, request) : [],
  };
  request.record?.(plan);
  await carryOut(plan, index, place);
  return { done: plan.files };
}

/** What `revert` would do to the files. Nothing is written there. */
export async function previewRevert(
  request: Pick<RevertRequest, 'directory' | 'files' | 'keep' | 'contents'>,
): Promise<{ differences: Difference[]; conflicts: Conflict[] }> {
  const { files, contents } = request;
  const directory = await realDirectory(request.directory);
  const disk = new Disk(directory);
  const target = {
    read: (name: string) => disk.save(name, contents),
    contents,
    neighbours: 'merge',
  } as const;
  const back = await replay(files.map(inverseOf).reverse(), target);
  const differences = await restoreKept(back.differences, request);

  const conflicts = back.clashes.map(({ path, line, because }): Conflict => ({
    path,
    ...(line && { line }),
    because,
  }));
  return { differences, conflicts: [...conflicts, ...obstacles(directory, differences)].sort(byPath) };
}

/** Makes the changes to `keep` again on the reverted files. */
async function restoreKept(
  reverted: Difference[],
  { keep = [], contents }: { keep?: Difference[]; contents: Contents },
): Promise<Difference[]> {
  const kept = new Map(byEachPath(keep).map((file) => [file.path, file]));
  const differences = [];
  for (const file of reverted) {
    const change = kept.get(file.path);
    const [again] =
      (change && (await replayOnto(new Map([[file.path, file.after]]), [change], contents))) ?? [];
    differences.push(again ? { ...file, after: again.after } : file);
  }
  return differences.filter(({ before, after }) => !sameVersion(before, after));
}

async function indexUpdates(
  index: GitIndex,
  { files, contents, keep = [], conflicted = [], unstaged = [] }: RevertRequest,
): Promise<IndexUpdate[]> {
  const kept = new Set(byEachPath(keep).map(({ path }) => path));
  const updates = [
    ...(await unstaging(
      files.filter(({ path }) => !kept.has(path)),
      index,
      contents,
    )),
    ...(await index.stillPossible(unstaged.map(inverseUpdate))),
  ];
  for (const { path, staged } of conflicted)
    if (index.isUnmerged(path)) updates.push(index.updateTo(path, [await index.store(staged, contents)]));
  return updates;
}
