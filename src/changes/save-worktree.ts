import fs from 'node:fs';
import path from 'node:path';
import { msg } from '../i18n/phrase';
import { DevamError } from '../model/errors';
import { newId } from '../platform/ids';
import { commitTree, identity, treeOf } from './commit';
import { Disk } from './disk';
import { joinRecords } from './file-names';
import { git, gitList, gitPath, gitText, gitTextIfAny, type Environment, type GitContext } from './git';
import { commitOf, positionInRepository } from './locate';

const savedMessage = 'Save the uncommitted work of a removed worktree';

/** Commits to `ref` all that removing the worktree would lose: staged, dirty and untracked files, and a detached HEAD. */
export async function saveWorktree(repo: GitContext, ref: string): Promise<void> {
  const { branch, head } = await positionInRepository(repo);
  const start = await commitOf(repo, ref);
  const trees = await treesOf(repo);
  const committed = head && (await treeOf(repo, head));
  const unsaved = trees.filter((tree, at) => tree !== (trees[at - 1] ?? committed));
  if (unsaved.length === 0 && branch) return;

  let tips = [start, head].filter((commit) => commit !== undefined);
  if (tips.length > 1) tips = (await gitText(repo, ['merge-base', '--independent', ...tips])).split('\n');
  for (const tree of unsaved.length === 0 && tips.length > 1 ? trees.slice(-1) : unsaved)
    tips = [
      await commitTree(repo, {
        tree,
        parents: tips,
        message: savedMessage,
      }),
    ];
  if (tips[0] && tips[0] !== start)
    await git(repo, ['update-ref', ref, tips[0], start ?? ''], { variables: await identity(repo) });
}

/**
 * Makes what `saveWorktree` committed uncommitted again, in a worktree that has been made anew, so that nobody's stray
 * files are pushed with the branch. Commits that the person has merged or pushed since stay.
 */
export async function unsaveWorktree(repo: GitContext, base: string): Promise<void> {
  const saves: string[] = [];
  let tip = await commitOf(repo, 'HEAD');
  while (tip && tip !== base) {
    const [parents = '', subject] = (
      await gitText(repo, ['log', '-1', '--no-show-signature', '--format=%P%n%s', tip, '--'])
    ).split('\n');
    if (subject !== savedMessage || !/^\w+$/.test(parents)) break;
    const holders = await gitText(repo, ['for-each-ref', '--format=%(refname)', '--contains', tip]);
    if (/^refs\/(?!heads\/devam\/)/m.test(holders)) break;
    saves.push(tip);
    tip = parents;
  }
  if (!tip || saves.length === 0) return;
  await git(repo, ['reset', '--quiet', '--soft', tip], { variables: await identity(repo) });
  // Of two commits, the first is what was staged.
  await git(repo, ['reset', '--quiet', saves[1] ?? tip, '--', '.']);
}

/** Whether HEAD has a commit of `saveWorktree`'s that `since` lacks. Such a commit holds whatever lay in the worktree. */
export async function holdsSavedWork(repo: GitContext, since: string): Promise<boolean> {
  return !!(await gitText(repo, [
    'rev-list',
    '-1',
    '--fixed-strings',
    `--grep=${savedMessage}`,
    `${since}..HEAD`,
    '--',
  ]));
}

/** Two trees: what is staged (unless in conflict), and the working files. The real index is not touched. */
async function treesOf(repo: GitContext): Promise<string[]> {
  const index = await gitPath(repo, 'index');
  const variables = { GIT_INDEX_FILE: `${index}.${newId()}` };
  try {
    if (fs.existsSync(index)) fs.cpSync(index, variables.GIT_INDEX_FILE, { preserveTimestamps: true });
    const inConflict = await gitText(repo, ['ls-files', '--unmerged']);
    const staged = inConflict ? [] : [await gitText(repo, ['write-tree'], { variables })];
    await revealHiddenEdits(repo, variables);
    await git(repo, ['add', '--all', ...((await isSparse(repo)) ? ['--sparse'] : [])], { variables });
    await refuseNestedWork(repo, variables);
    return [...staged, await gitText(repo, ['write-tree'], { variables })];
  } finally {
    fs.rmSync(variables.GIT_INDEX_FILE, { force: true });
  }
}

/** `git add` passes over a file that is marked assume-unchanged or skip-worktree, edited or not. */
async function revealHiddenEdits(repo: GitContext, variables: Environment): Promise<void> {
  const disk = new Disk(repo.directory);
  const hidden = (await gitList(repo, ['ls-files', '-z', '-v'], { variables }))
    .filter((record) => /^[hsS] /.test(record))
    .map((record) => record.slice(2))
    .filter((name) => disk.stat(name));
  if (hidden.length === 0) return;
  for (const flag of ['--no-assume-unchanged', '--no-skip-worktree'])
    await git(repo, ['update-index', '-z', flag, '--stdin'], { variables, input: joinRecords(hidden) });
}

export async function isSparse(repo: GitContext): Promise<boolean> {
  return (await gitTextIfAny(repo, ['config', '--bool', 'core.sparseCheckout'])) === 'true';
}

/** The repositories that the index points at, each with its commit. */
export async function submodulesOf(
  repo: GitContext,
  variables?: Environment,
): Promise<{ name: string; commit: string }[]> {
  return (await gitList(repo, ['ls-files', '-z', '--stage'], { variables })).flatMap((record) => {
    const [, commit, name] = /^160000 (\w+) \d\t(.*)/s.exec(record) ?? [];
    return commit && name ? { name, commit } : [];
  });
}

/** A commit only points at a nested repository, so work that exists nowhere but in one cannot be saved. */
async function refuseNestedWork(repo: GitContext, variables?: Environment): Promise<void> {
  for (const { name } of await submodulesOf(repo, variables)) {
    const nested = { ...repo, directory: path.join(repo.directory, name) };
    if (!fs.existsSync(path.join(nested.directory, '.git'))) continue;
    const dirty = await gitText(nested, ['status', '--porcelain', '--untracked-files=normal']);
    const unpushed = ['rev-list', '-1', 'HEAD', '--branches', '--glob=refs/stash*', '--not', '--remotes'];
    if (dirty || (await gitText(nested, unpushed))) {
      throw new DevamError(
        'refused',
        msg`The worktree was kept: the repository in ${nested.directory} holds work that is not pushed. Push or move it, then try again.`,
      );
    }
    await refuseNestedWork(nested);
  }
}
