import fs from 'node:fs';
import path from 'node:path';
import { DevamError, messageOf } from '../model/errors';
import { makePrivateDirectory } from '../platform/paths';
import { joinRecords } from './file-names';
import {
  git,
  GitError,
  gitList,
  gitPath,
  gitText,
  gitTextIfAny,
  type Environment,
  type GitContext,
} from './git';
import { commitOf, locate } from './locate';
import { isSparse, saveWorktree, submodulesOf } from './save-worktree';
import { keepingIgnored, keptFolder } from './worktree-ignored';

export { copyIncluded } from './worktree-include';

interface WorktreeRequest {
  root: string;
  directory: string;
  branch: string;
  environment: Environment;
}

/** Makes a worktree on a new branch from `base`, or again from its branch. One that is there already is kept. */
export async function addWorktree(request: WorktreeRequest & { base: string }): Promise<void> {
  const { branch, base } = request;
  const { place, directory, listed } = await listWorktrees(request);
  if (await isWorktree(directory, place)) return checkOut(place, directory, base);
  if (
    fs.existsSync(directory) &&
    !(fs.statSync(directory).isDirectory() && fs.readdirSync(directory).length === 0)
  ) {
    throw new DevamError(
      'conflict',
      `${directory} is in use, and is not a worktree of ${request.root}. Move it away, then try again.`,
    );
  }
  refuseIfHeld(listed, directory, branch);

  const exists = await commitOf(place, `refs/heads/${branch}`);
  const start = exists ?? (await commitOf(place, base));
  if (!start) {
    throw new DevamError(
      'not-found',
      `No worktree can be made: ${request.root} has neither the branch ${branch} nor the commit ${base}. Start a new run from a commit that exists.`,
    );
  }
  if (listed.has(directory)) await pruneWorktree(place, directory);
  makePrivateDirectory(path.dirname(directory));
  try {
    const target = exists ? [directory, branch] : ['-b', branch, directory, start];
    await git(place, ['worktree', 'add', '--quiet', '--no-checkout', ...target]);
    await checkOut(place, directory, base);
  } catch (error) {
    if (await isWorktree(directory, place)) await git(place, ['worktree', 'remove', '--force', directory]);
    if (!exists) await git(place, ['update-ref', '-d', `refs/heads/${branch}`]);
    const cause = error instanceof GitError ? error.stderr : messageOf(error);
    throw new DevamError(
      'git',
      `No worktree could be made of ${request.root}, and nothing was left behind. ${cause}`,
      { cause: error },
    );
  }
}

/** Checks out a worktree that holds nothing yet, so that it is as usable as the checkout. */
async function checkOut(checkout: GitContext, directory: string, base: string): Promise<void> {
  const place = { ...checkout, directory };
  const index = await gitPath(place, 'index');
  if (fs.existsSync(index) || fs.readdirSync(directory).length > 1) return;

  // git-crypt looks for its keys beside each worktree's index. With a link, locking the checkout locks this too.
  const keys = path.join(path.dirname(await gitPath(checkout, 'index')), 'git-crypt');
  const link = path.join(path.dirname(index), 'git-crypt');
  if (fs.existsSync(keys) && !fs.existsSync(link)) fs.symlinkSync(keys, link, 'junction');
  await git(place, ['reset', '--quiet', '--hard', '--no-recurse-submodules']);

  // A sparse checkout would hide the run's own files outside its patterns.
  if ((await isSparse(place)) && (await commitOf(place, base))) {
    const own = await gitList(place, [
      'diff-tree',
      '-z',
      '-r',
      '--name-only',
      '--diff-filter=d',
      base,
      'HEAD',
    ]);
    const input = joinRecords(own);
    await git(place, ['update-index', '-z', '--no-skip-worktree', '--stdin'], { input });
    await git(place, ['checkout-index', '-z', '--force', '--index', '--stdin'], { input });
  }
  await copySubmodules(checkout.directory, place);
}

/** Gives a worktree the submodules that `source` has checked out, cloned from there and not over the network. */
async function copySubmodules(source: string, place: GitContext): Promise<void> {
  for (const { name, commit } of await submodulesOf(place)) {
    const from = { ...place, directory: path.join(source, name) };
    const to = { ...place, directory: path.join(place.directory, name) };
    if (!fs.existsSync(path.join(from.directory, '.git')) || !fs.existsSync(to.directory)) continue;
    await git(place, [
      'clone',
      '--quiet',
      '--no-checkout',
      '--origin=checkout',
      '--',
      from.directory,
      to.directory,
    ]);
    const origin = await gitTextIfAny(from, ['config', 'remote.origin.url']);
    if (origin) {
      await git(to, ['remote', 'add', '--', 'origin', origin]);
      await git(to, ['fetch', '--quiet', 'checkout', 'refs/remotes/origin/*:refs/remotes/origin/*']);
      if (!(await commitOf(to, commit))) await git(to, ['fetch', '--quiet', 'origin', commit]);
    }
    // This commit exists elsewhere even if no branch has it, so it must not count as unpushed work.
    await git(to, ['update-ref', 'refs/remotes/checkout/pinned-commit', commit]);
    await git(to, ['checkout', '--quiet', '--detach', commit]);
    await copySubmodules(from.directory, to);
  }
}

/**
 * Removes a worktree, after committing what is uncommitted to its branch and setting its ignored files aside in `keptIn`.
 * `savedAs` names the branch when it holds anything that the checkout has not merged.
 * Give `unused` for one that nobody has worked in, whose ignored files are only its set-up's.
 */
export async function removeWorktree(
  request: WorktreeRequest & { unused?: boolean },
): Promise<{ savedAs?: string; keptIn?: string }> {
  const { branch, environment } = request;
  const { place, directory, listed } = await listWorktrees(request);
  const ref = `refs/heads/${branch}`;
  if (await isWorktree(directory, place)) {
    refuseIfHeld(listed, directory, branch);
    await saveWorktree({ directory, environment }, ref);
    const remove = () => git(place, ['worktree', 'remove', '--force', directory]);
    await (request.unused ? remove() : keepingIgnored({ directory, environment }, remove));
  } else if (fs.existsSync(directory)) {
    throw new DevamError(
      'refused',
      `${directory} is not a worktree of ${request.root}, so it was left as it is.`,
    );
  } else if (listed.has(directory)) {
    await pruneWorktree(place, directory);
  }

  const keptIn = keptFolder(directory);
  const kept = fs.existsSync(keptIn) ? { keptIn } : {};
  if (!(await commitOf(place, ref))) return kept;
  const head = await commitOf(place, 'HEAD');
  if (!head || (await gitTextIfAny(place, ['merge-base', '--is-ancestor', ref, head])) === undefined)
    return { ...kept, savedAs: branch };
  // A branch that has had commits stays even when merged: the worktree can only be made again from it.
  const neverMoved = (await gitText(place, ['rev-list', '--walk-reflogs', '--count', ref, '--'])) === '1';
  if (neverMoved && !holderOf(listed, directory, branch)) await git(place, ['update-ref', '-d', ref]);
  return kept;
}

/** Reconnects worktrees to their repository after it has moved to `root`. Those that are gone are passed over. */
export async function repairWorktrees(request: {
  root: string;
  directories: string[];
  environment: Environment;
}): Promise<void> {
  const present = request.directories.filter((directory) => fs.existsSync(path.join(directory, '.git')));
  if (present.length === 0) return;
  await git({ directory: request.root, environment: request.environment }, [
    'worktree',
    'repair',
    ...present,
  ]);
}

/** Checks a request, and lists the repository's worktrees with the branch of each. */
async function listWorktrees({ root, directory, branch, environment }: WorktreeRequest) {
  const place = { directory: root, environment };
  if (!(await locate(root, environment)).repository) {
    throw new DevamError(
      'git',
      `A worktree needs git and a repository, and ${root} is a plain folder. Work in the folder itself.`,
    );
  }
  if (
    branch.startsWith('-') ||
    (await gitTextIfAny(place, ['check-ref-format', `refs/heads/${branch}`])) === undefined
  ) {
    throw new DevamError('bad-input', `Git does not allow "${branch}" as the name of a branch.`);
  }
  const listing = await gitText(place, ['worktree', 'list', '--porcelain']);
  const listed = new Map<string, string | undefined>();
  for (const block of listing.split('\n\n')) {
    listed.set(
      realPath(/^worktree (.*)/.exec(block)?.[1] ?? ''),
      /^branch refs\/heads\/(.*)/m.exec(block)?.[1],
    );
  }
  return { place, directory: realPath(directory), listed };
}

/** Whether `directory` is the top of a linked worktree of the same repository. The checkout itself is not. */
async function isWorktree(directory: string, { directory: root, environment }: GitContext): Promise<boolean> {
  if (!fs.existsSync(path.join(directory, '.git'))) return false;
  const [found, project] = await Promise.all([locate(directory, environment), locate(root, environment)]);
  return (
    found.repository === project.repository && directory !== project.root && directory !== project.checkout
  );
}

function holderOf(
  listed: Map<string, string | undefined>,
  directory: string,
  branch: string,
): string | undefined {
  return [...listed].find(([folder, on]) => on === branch && folder !== directory)?.[0];
}

function refuseIfHeld(listed: Map<string, string | undefined>, directory: string, branch: string): void {
  const holder = holderOf(listed, directory, branch);
  if (holder)
    throw new DevamError(
      'conflict',
      `The branch ${branch} is checked out in ${holder}. Switch to another branch there, then try again.`,
    );
}

/** Drops git's record of this one vanished worktree. Pruning would also drop others, on a disk that is unplugged. */
async function pruneWorktree(place: GitContext, directory: string): Promise<void> {
  if (fs.existsSync(directory)) fs.rmdirSync(directory);
  await git(place, ['worktree', 'remove', '--force', directory]);
}

/** The real path of something that may not exist yet. */
function realPath(file: string): string {
  const parent = path.dirname(path.resolve(file));
  if (fs.existsSync(file)) return fs.realpathSync.native(file);
  return parent === path.resolve(file) ? parent : path.join(realPath(parent), path.basename(file));
}
