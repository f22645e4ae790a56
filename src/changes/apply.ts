import { msg } from '../i18n/phrase';
import { DevamError } from '../model/errors';
import type { FileChange, FileVersion } from '../model/file-change';
import { limits } from '../model/limits';
import type { Conflicted, IndexUpdate, RewritePlan } from '../model/revert';
import { saveVersion, type Contents } from './contents';
import { Disk } from './disk';
import { isSkipped, sameVersion, splitRenames, toFileChanges, type Difference } from './file-changes';
import { git, gitList, gitText, rawDiff, type GitContext, type GitEntry } from './git';
import { GitIndex } from './git-index';
import { commitOf, realDirectory } from './locate';
import { describeConflicts, replay, type Conflict, type MergeConflict } from './replay';
import { executePlans, obstacles, type RewriteOptions } from './rewrite';

interface Request extends RewriteOptions {
  files: FileChange[];
  /** The `files` of the last apply from the same worktree, unless that was undone. */
  brought?: FileChange[];
  /** Called before anything is written. If it throws, nothing is. */
  record?: (plan: RewritePlan, conflicted: Conflicted[]) => void;
}

/**
 * Brings changes into a checkout, three-way. Conflicts get markers and unmerged index entries, as from a merge;
 * nothing else is staged. Reverting `done` puts the files back.
 */
export async function applyChanges(request: Request): Promise<{ done: FileChange[]; conflicted: string[] }> {
  const { contents, record } = request;
  const directory = await realDirectory(request.directory);
  const disk = new Disk(directory);
  const read = (name: string) => disk.save(name, contents);
  const files = await changesSinceLastApply(request, read);
  const { differences, clashes } = await replay(files, { read, contents, neighbours: 'conflict' });

  const place = { ...request, directory };
  const index = await GitIndex.read(place);
  const unresolved = [...differences, ...clashes].filter(({ path }) => index?.isUnmerged(path));
  throwIfConflicts([
    ...clashes.filter(({ sides }) => !sides),
    ...obstacles(directory, differences),
    ...[...new Set(unresolved.map(({ path }) => path))].map((path) => ({
      path,
      because: msg`has an unresolved conflict`,
    })),
  ]);

  const done = await toFileChanges(differences, contents);
  const updates = index ? await unmergedEntries(index, clashes, contents) : [];
  const conflicted: Conflicted[] = [];
  for (const { path } of updates)
    conflicted.push({ path, staged: await index?.save(index.entry(path), contents) });
  const plan = { files: done, index: updates };
  record?.(plan, conflicted);
  await executePlans([{ plan, index, options: place }]);
  return { done, conflicted: clashes.map(({ path }) => path).sort() };
}

/** Rebases the changes on the last apply. Otherwise its edits would look like someone else's, and conflict. */
async function changesSinceLastApply(
  { files, brought = [], contents }: Request,
  read: (name: string) => Promise<FileVersion | undefined>,
): Promise<Difference[]> {
  if (brought.length === 0) return files;
  const net = new Map(splitRenames(files).map((file) => [file.path, file]));
  for (const { path, before: base, after: then } of splitRenames(brought)) {
    // The person has discarded what was applied, so the file starts from the base again.
    if (sameVersion(await read(path), base)) continue;
    const now = net.has(path) ? net.get(path)?.after : base;
    if (sameVersion(then, now)) net.delete(path);
    else net.set(path, { path, before: then, after: now, marks: [] });
  }
  return toFileChanges([...net.values()], contents);
}

/** Everything in a worktree that differs from its base: committed or not, the agent's or the person's. */
export async function worktreeChanges(
  request: GitContext & { base: string; contents: Contents; only?: (name: string) => boolean },
): Promise<FileChange[]> {
  const { contents, environment, only = () => true } = request;
  const place = { directory: await realDirectory(request.directory), environment };
  const base = await commitOf(place, request.base);
  if (!base)
    throw new DevamError(
      'not-found',
      msg`The commit ${request.base}, where this worktree began, is no longer in the repository.`,
    );

  const tracked = new Map((await rawDiff(place, ['diff-index', base])).map((file) => [file.name, file]));
  const untracked = await gitList(place, ['ls-files', '-z', '--others', '--exclude-standard']);
  const disk = new Disk(place.directory);
  const differences: Difference[] = [];
  for (const path of new Set([...tracked.keys(), ...untracked].filter(only))) {
    const { from, to } = tracked.get(path) ?? {};
    const found = await disk.save(path, contents);
    // Where the file system has no executable bit or no links, git knows the mode better.
    const after = found && { ...found, mode: to?.mode ?? found.mode };
    if (from && from.mode === after?.mode && from.blob === after.hash) continue;
    const file = { path, before: from && (await checkedOut(place, path, from, contents)), after, marks: [] };
    const blobNow = () => gitText(place, ['hash-object', '--', path]);
    const same = sameVersion(file.before, after) && (!isSkipped(file) || (await blobNow()) === from?.blob);
    if (!same) differences.push(file);
  }
  return toFileChanges(differences, contents);
}

/** A committed file as a checkout would write it. */
async function checkedOut(
  place: GitContext,
  path: string,
  { mode, blob }: GitEntry,
  contents: Contents,
): Promise<FileVersion> {
  const bytes = await git(place, [
    'cat-file',
    ...(mode === 'symlink' ? ['blob'] : ['--filters', `--path=${path}`]),
    blob,
  ]);
  return bytes.length > limits.fileBytes
    ? { mode, size: bytes.length, skipped: 'too-large' }
    : saveVersion(mode, bytes, contents);
}

async function unmergedEntries(
  index: GitIndex,
  clashes: MergeConflict[],
  contents: Contents,
): Promise<IndexUpdate[]> {
  const updates: IndexUpdate[] = [];
  for (const { path, sides } of clashes) {
    if (!sides || index.nestedAround(path)) continue;
    const entries = [sides.base, sides.ours, sides.theirs].map(
      async (side) => side && index.clean(path, side, contents),
    );
    updates.push(index.updateTo(path, [undefined, ...(await Promise.all(entries))]));
  }
  return updates;
}

function throwIfConflicts(conflicts: Conflict[]): void {
  if (conflicts.length === 0) return;
  throw new DevamError(
    'conflict',
    msg`Nothing was applied: ${describeConflicts(conflicts)}. Settle that in the checkout by hand, then apply again.`,
  );
}
