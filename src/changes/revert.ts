import { msg } from '../i18n/phrase';
import type { FileChange } from '../model/file-change';
import type { Conflicted, IndexUpdate, RewritePlan } from '../model/revert';
import { placesOf, prefixed } from './added-directories';
import { Disk } from './disk';
import { sameVersion, splitRenames, toFileChanges, type Difference } from './file-changes';
import { byPath, staysInside } from './file-names';
import { GitIndex, inverseUpdate } from './git-index';
import { realDirectory } from './locate';
import { inverseOf, replay, replayOnto, type Conflict, type Target } from './replay';
import { executePlans, obstacles, type RewriteOptions } from './rewrite';
import { planUnstage } from './stage';

export interface RevertRequest extends RewriteOptions {
  files: Difference[];
  /** A later apply whose work must stay: what it did to the files, and the worktree's own changes. */
  applied?: { files: Difference[]; brought: Difference[] };
  /** Files that an apply left in conflict. Those still unmerged get their earlier index entry back. */
  conflicted?: Conflicted[];
  /** When undoing a revert: what it unstaged, which is staged again. */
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
  const previews = await previewEach(request);
  const conflicts = previews.flatMap((each) => prefixed(each.place, each.conflicts));
  if (conflicts.length > 0) return { conflicts };

  const parts = [];
  for (const { place, part, differences } of previews) {
    const options = { ...request, ...part, unstaged: place.own(request.unstaged) };
    const index = await GitIndex.read(options);
    const plan = {
      files: await toFileChanges(differences, request.contents),
      index: index ? await indexUpdates(index, options, differences) : [],
    };
    parts.push({ place, plan, index, options });
  }
  const files = parts.flatMap(({ place, plan }) => prefixed(place, plan.files));
  request.record?.({ files, index: parts.flatMap(({ place, plan }) => prefixed(place, plan.index)) });
  await executePlans(parts);
  return { done: files };
}

type PreviewRequest = Pick<
  RevertRequest,
  'directory' | 'addDirs' | 'files' | 'applied' | 'conflicted' | 'contents'
>;

/** What `revert` would do to the files. Nothing is written there. */
export async function previewRevert(
  request: PreviewRequest,
): Promise<{ differences: Difference[]; conflicts: Conflict[] }> {
  const previews = await previewEach(request);
  return {
    differences: previews.flatMap(({ place, differences }) => prefixed(place, differences)),
    conflicts: previews.flatMap(({ place, conflicts }) => prefixed(place, conflicts)),
  };
}

/** A preview for each directory that holds some of the files. Only the run's own can have had a worktree applied. */
function previewEach(request: PreviewRequest) {
  const previews = placesOf(request.files, request.directory, request.addDirs).map(async (place) => {
    const part = {
      directory: await realDirectory(place.directory),
      files: place.own(request.files),
      applied: place.prefix ? undefined : request.applied,
      conflicted: place.own(request.conflicted),
    };
    return { place, part, ...(await previewIn({ ...request, ...part })) };
  });
  return Promise.all(previews);
}

async function previewIn(
  request: PreviewRequest,
): Promise<{ differences: Difference[]; conflicts: Conflict[] }> {
  const { directory, files, applied, contents } = request;
  const disk = new Disk(directory);
  const target: Target = { read: (name) => disk.save(name, contents), contents, neighbours: 'merge' };
  const { differences, clashes } = await (applied
    ? revertBeneathApply(files, applied, target)
    : takeBack(files, target));
  const conflicts = clashes.map(({ path, line, because }): Conflict => ({
    path,
    ...(line && { line }),
    because,
  }));
  return { differences, conflicts: [...conflicts, ...obstacles(directory, differences)].sort(byPath) };
}

function takeBack(files: Difference[], target: Target) {
  return replay(files.map(inverseOf).reverse(), target);
}

/**
 * Reverts `files` and replays the worktree's changes on top. An edit that both made stays, and a conflict between
 * the two is resolved for the worktree.
 */
async function revertBeneathApply(
  files: Difference[],
  applied: NonNullable<RevertRequest['applied']>,
  target: Target,
): ReturnType<typeof takeBack> {
  const names = new Set(splitRenames(files).map(({ path }) => path));
  const inCommon = (changes: Difference[]) =>
    new Map(
      splitRenames(changes).flatMap((file) =>
        names.has(file.path) && staysInside(file.path) ? [[file.path, file]] : [],
      ),
    );
  const [brought, lifted] = [inCommon(applied.brought), inCommon(applied.files)];
  const settled = new Set<string>();
  for (const [path, { after }] of brought) if (sameVersion(await target.read(path), after)) settled.add(path);
  for (const [path, { after }] of lifted)
    if (!brought.has(path) || !sameVersion(await target.read(path), after)) lifted.delete(path);

  const back = await takeBack(
    [...files, ...lifted.values()].filter(({ path }) => !settled.has(path)),
    target,
  );
  const differences = [];
  for (const file of back.differences) {
    const change = brought.get(file.path);
    const again = change
      ? await replayOnto(new Map([[file.path, file.after]]), [change], target.contents)
      : [];
    if (!again)
      back.clashes.push({ path: file.path, because: msg`is in conflict with a worktree that was applied` });
    const { after } = again?.[0] ?? file;
    if (!sameVersion(file.before, after)) differences.push({ ...file, after });
  }
  return { differences, clashes: back.clashes };
}

async function indexUpdates(
  index: GitIndex,
  { files, contents, applied, conflicted = [], unstaged = [] }: RevertRequest,
  differences: Difference[],
): Promise<IndexUpdate[]> {
  const rewritten = new Set(differences.map(({ path }) => path));
  const kept = new Set(applied?.brought.flatMap(({ path }) => (rewritten.has(path) ? [] : path)));
  const updates = [
    ...(await planUnstage(
      files.filter(({ path }) => !kept.has(path)),
      index,
      contents,
    )),
    ...(await index.stillPossible(unstaged.map(inverseUpdate))),
  ];
  for (const { path, staged } of conflicted)
    if (index.isUnmerged(path) && !kept.has(path))
      updates.push(index.updateTo(path, [await index.store(staged, contents)]));
  return updates;
}
