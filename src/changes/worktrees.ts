import fs from 'node:fs';
import path from 'node:path';
import { msg } from '../i18n/phrase';
import { DevamError, textOf } from '../model/errors';
import { makePrivateDirectory, realPath } from '../platform/paths';
import { isAncestor } from './commit';
import { git, GitError, gitPath, gitText, gitTextIfAny, type Environment, type GitContext } from './git';
import { commitOf, locate } from './locate';
import { isSparse, saveWorktree, submodulesOf } from './save-worktree';
import { keepingIgnored, keptFolder } from './worktree-ignored';

export interface WorktreeRequest {
  root: string;
  directory: string;
  branch: string;
  environment: Environment;
}

/** The branch of each worktree, by its directory. */
type Branches = Map<string, string | undefined>;

/** Makes a worktree on a new branch from `base`, or again from its branch. One that is there already is kept. */
export async function addWorktree(
  request: WorktreeRequest & { base: string; signal?: AbortSignal },
): Promise<void> {
  const { branch, base, signal } = request;
  const { repo, directory, listed } = await listWorktrees(request);
  if (await isWorktree(directory, repo)) return checkOut({ ...repo, signal }, directory, base);
  if (
    fs.existsSync(directory) &&
    !(fs.statSync(directory).isDirectory() && fs.readdirSync(directory).length === 0)
  ) {
    throw new DevamError(
      'conflict',
      msg`${directory} is in use, and is not a worktree of ${request.root}. Move it away, then try again.`,
    );
  }
  refuseIfCheckedOut(listed, directory, branch);

  const exists = await commitOf(repo, `refs/heads/${branch}`);
  const start = exists ?? (await commitOf(repo, base));
  if (!start) {
    throw new DevamError(
      'not-found',
      msg`No worktree can be made: ${request.root} has neither the branch ${branch} nor the commit ${base}. Start a new run from a commit that exists.`,
    );
  }
  if (listed.has(directory)) await pruneWorktree(repo, directory);
  makePrivateDirectory(path.dirname(directory));
  try {
    const target = exists ? [directory, branch] : ['-b', branch, directory, start];
    await git(repo, ['worktree', 'add', '--quiet', '--no-checkout', ...target]);
    await checkOut({ ...repo, signal }, directory, base);
  } catch (error) {
    if (await isWorktree(directory, repo)) await git(repo, ['worktree', 'remove', '--force', directory]);
    if (!exists) await git(repo, ['update-ref', '-d', `refs/heads/${branch}`]);
    const cause = error instanceof GitError ? error.stderr : textOf(error);
    throw new DevamError(
      'git',
      msg`No worktree could be made of ${request.root}, and nothing was left behind. ${cause}`,
      { cause: error },
    );
  }
}

/** Checks out a worktree that holds nothing yet, so that it is as usable as the checkout. */
async function checkOut(checkout: GitContext, directory: string, base: string): Promise<void> {
  const repo = { ...checkout, directory };
  const index = await gitPath(repo, 'index');
  if (fs.existsSync(index) || fs.readdirSync(directory).length > 1) return;

  // git-crypt looks for its keys beside each worktree's index. With a link, locking the checkout locks this too.
  const keys = path.join(path.dirname(await gitPath(checkout, 'index')), 'git-crypt');
  const link = path.join(path.dirname(index), 'git-crypt');
  if (fs.existsSync(keys) && !fs.existsSync(link)) fs.symlinkSync(keys, link, 'junction');
  await git(repo, ['reset', '--quiet', '--hard', '--no-recurse-submodules']);

  // A sparse checkout would hide the run's own files outside its patterns.
  if ((await isSparse(repo)) && (await commitOf(repo, base))) {
    const changed = ['diff-tree', '-z', '-r', '--name-only', '--diff-filter=d', base, 'HEAD'];
    const input = await git(repo, changed);
    await git(repo, ['update-index', '-z', '--no-skip-worktree', '--stdin'], { input });
    await git(repo, ['checkout-index', '-z', '--force', '--index', '--stdin'], { input });
  }
  await copySubmodules(checkout.directory, repo);
}

/** Gives a worktree the submodules that `source` has checked out, cloned from there and not over the network. */
async function copySubmodules(source: string, repo: GitContext): Promise<void> {
  for (const { name, commit } of await submodulesOf(repo)) {
    const from = { ...repo, directory: path.join(source, name) };
    const to = { ...repo, directory: path.join(repo.directory, name) };
    if (!fs.existsSync(path.join(from.directory, '.git')) || !fs.existsSync(to.directory)) continue;
    const clone = ['clone', '--quiet', '--no-checkout', '--origin=checkout'];
    await git(repo, [...clone, '--', from.directory, to.directory]);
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
 * Give `unused` for one that nobody has worked in, which holds nothing but what its set-up made. `tearDown` runs once
 * the work is saved.
 */
export async function removeWorktree(
  request: WorktreeRequest & { unused?: boolean; tearDown?: () => Promise<void> },
): Promise<{ savedAs?: string; keptIn?: string }> {
  const { branch, environment } = request;
  const { repo, directory, listed } = await listWorktrees(request);
  const ref = `refs/heads/${branch}`;
  if (await isWorktree(directory, repo)) {
    refuseIfCheckedOut(listed, directory, branch);
    if (!request.unused) await saveWorktree({ directory, environment }, ref);
    await request.tearDown?.();
    const remove = () => git(repo, ['worktree', 'remove', '--force', directory]);
    await (request.unused ? remove() : keepingIgnored({ directory, environment }, remove));
  } else if (fs.existsSync(directory)) {
    throw new DevamError(
      'refused',
      msg`${directory} is not a worktree of ${request.root}, so it was left as it is.`,
    );
  } else if (listed.has(directory)) {
    await pruneWorktree(repo, directory);
  }

  const keptIn = keptFolder(directory);
  const kept = fs.existsSync(keptIn) ? { keptIn } : {};
  if (!(await commitOf(repo, ref))) return kept;
  const head = await commitOf(repo, 'HEAD');
  if (!head || !(await isAncestor(repo, ref, head))) return { ...kept, savedAs: branch };
  // A branch that has had commits stays even when merged: the worktree can only be made again from it.
  const neverMoved = (await gitText(repo, ['rev-list', '--walk-reflogs', '--count', ref, '--'])) === '1';
  if (neverMoved && !otherWorktreeOn(listed, directory, branch)) await git(repo, ['update-ref', '-d', ref]);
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
  const repo = { directory: root, environment };
  if (!(await locate(root, environment)).repository) {
    throw new DevamError(
      'git',
      msg`A worktree needs git and a repository, and ${root} is a plain folder. Work in the folder itself.`,
    );
  }
  if (
    branch.startsWith('-') ||
    (await gitTextIfAny(repo, ['check-ref-format', `refs/heads/${branch}`])) === undefined
  ) {
    throw new DevamError('bad-input', msg`Git does not allow "${branch}" as the name of a branch.`);
  }
  const listing = await gitText(repo, ['worktree', 'list', '--porcelain']);
  const listed = new Map<string, string | undefined>();
  for (const block of listing.split('\n\n')) {
    listed.set(
      realPath(/^worktree (.*)/.exec(block)?.[1] ?? ''),
      /^branch refs\/heads\/(.*)/m.exec(block)?.[1],
    );
  }
  return { repo, directory: realPath(directory), listed };
}

/** Whether `directory` is the top of a linked worktree of the same repository. The checkout itself is not. */
async function isWorktree(directory: string, { directory: root, environment }: GitContext): Promise<boolean> {
  if (!fs.existsSync(path.join(directory, '.git'))) return false;
  const [found, project] = await Promise.all([locate(directory, environment), locate(root, environment)]);
  return (
    found.repository === project.repository && directory !== project.root && directory !== project.checkout
  );
}

function otherWorktreeOn(listed: Branches, directory: string, branch: string): string | undefined {
  return [...listed].find(([folder, on]) => on === branch && folder !== directory)?.[0];
}

function refuseIfCheckedOut(listed: Branches, directory: string, branch: string): void {
  const other = otherWorktreeOn(listed, directory, branch);
  if (other)
    throw new DevamError(
      'conflict',
      msg`The branch ${branch} is checked out in ${other}. Switch to another branch there, then try again.`,
    );
}

/** Drops git's record of this one vanished worktree. `git worktree prune` would also drop any on an unplugged disk. */
async function pruneWorktree(repo: GitContext, directory: string): Promise<void> {
  if (fs.existsSync(directory)) fs.rmdirSync(directory);
  await git(repo, ['worktree', 'remove', '--force', directory]);
}
