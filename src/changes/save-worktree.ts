import fs from 'node:fs';
import path from 'node:path';
import { DevamError } from '../model/errors';
import { newId } from '../platform/ids';
import { Disk } from './disk';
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
import { commitOf, positionInRepository } from './locate';

/** Makes `ref` reach all that would go with the worktree: staged, dirty and untracked files, and a detached HEAD. */
export async function saveWorktree(place: GitContext, ref: string): Promise<void> {
  const { branch, head } = await positionInRepository(place);
  const start = await commitOf(place, ref);
  const trees = await treesOf(place);
  const committed = head && (await gitText(place, ['rev-parse', `${head}^{tree}`]));
  const unsaved = trees.filter((tree, at) => tree !== (trees[at - 1] ?? committed));
  if (unsaved.length === 0 && branch) return;

  const variables = await identity(place);
  let tips = [start, head].filter((commit) => commit !== undefined);
  if (tips.length > 1) tips = (await gitText(place, ['merge-base', '--independent', ...tips])).split('\n');
  for (const tree of unsaved.length === 0 && tips.length > 1 ? trees.slice(-1) : unsaved) {
    const args = ['commit-tree', '--no-gpg-sign', ...tips.flatMap((tip) => ['-p', tip]), tree];
    tips = [
      await gitText(place, args, { variables, input: 'Save the uncommitted work of a removed worktree\n' }),
    ];
  }
  if (tips[0] && tips[0] !== start)
    await git(place, ['update-ref', ref, tips[0], start ?? ''], { variables });
}

/** The index's tree, unless it is in conflict, and then the working files'. A copy of the index does the work. */
async function treesOf(place: GitContext): Promise<string[]> {
  const index = await gitPath(place, 'index');
  const variables = { GIT_INDEX_FILE: `${index}.${newId()}` };
  try {
    if (fs.existsSync(index)) fs.cpSync(index, variables.GIT_INDEX_FILE, { preserveTimestamps: true });
    const inConflict = await gitText(place, ['ls-files', '--unmerged']);
    const staged = inConflict ? [] : [await gitText(place, ['write-tree'], { variables })];
    await revealHiddenEdits(place, variables);
    await git(place, ['add', '--all', ...((await isSparse(place)) ? ['--sparse'] : [])], { variables });
    await refuseNestedWork(place, variables);
    return [...staged, await gitText(place, ['write-tree'], { variables })];
  } finally {
    fs.rmSync(variables.GIT_INDEX_FILE, { force: true });
  }
}

/** `git add` passes over a file that is marked assume-unchanged or skip-worktree, edited or not. */
async function revealHiddenEdits(place: GitContext, variables: Environment): Promise<void> {
  const disk = new Disk(place.directory);
  const hidden = (await gitList(place, ['ls-files', '-z', '-v'], { variables }))
    .filter((record) => /^[hsS] /.test(record))
    .map((record) => record.slice(2))
    .filter((name) => disk.stat(name));
  if (hidden.length === 0) return;
  for (const flag of ['--no-assume-unchanged', '--no-skip-worktree'])
    await git(place, ['update-index', '-z', flag, '--stdin'], { variables, input: joinRecords(hidden) });
}

export async function isSparse(place: GitContext): Promise<boolean> {
  return (await gitTextIfAny(place, ['config', '--bool', 'core.sparseCheckout'])) === 'true';
}

/** The repositories that the index points at, each with its commit. */
export async function submodulesOf(
  place: GitContext,
  variables?: Environment,
): Promise<{ name: string; commit: string }[]> {
  return (await gitList(place, ['ls-files', '-z', '--stage'], { variables })).flatMap((record) => {
    const [, commit, name] = /^160000 (\w+) \d\t(.*)/s.exec(record) ?? [];
    return commit && name ? { name, commit } : [];
  });
}

/** A commit only points at a nested repository, so work that exists nowhere but in one cannot be saved. */
async function refuseNestedWork(place: GitContext, variables?: Environment): Promise<void> {
  for (const { name } of await submodulesOf(place, variables)) {
    const nested = { ...place, directory: path.join(place.directory, name) };
    if (!fs.existsSync(path.join(nested.directory, '.git'))) continue;
    const dirty = await gitText(nested, ['status', '--porcelain', '--untracked-files=normal']);
    if (
      dirty ||
      (await gitText(nested, [
        'rev-list',
        '-1',
        'HEAD',
        '--branches',
        '--glob=refs/stash*',
        '--not',
        '--remotes',
      ]))
    ) {
      throw new DevamError(
        'refused',
        `The worktree was kept: the repository in ${nested.directory} holds work that is not pushed. Push or move it, then try again.`,
      );
    }
    await refuseNestedWork(nested);
  }
}

/** The person's own name where git knows it. Saving must not fail for want of one. */
async function identity(place: GitContext): Promise<Environment> {
  try {
    await Promise.all([git(place, ['var', 'GIT_AUTHOR_IDENT']), git(place, ['var', 'GIT_COMMITTER_IDENT'])]);
    return {};
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    const [name, email] = ['Devam', 'devam@localhost'];
    return {
      GIT_AUTHOR_NAME: name,
      GIT_AUTHOR_EMAIL: email,
      GIT_COMMITTER_NAME: name,
      GIT_COMMITTER_EMAIL: email,
    };
  }
}
