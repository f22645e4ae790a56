import fs from 'node:fs/promises';
import path from 'node:path';
import { hasCode } from '../model/errors';
import type { GitPosition } from '../model/file-change';
import { realPath } from '../platform/paths';
import {
  directoryMissing,
  GitError,
  gitText,
  gitTextIfAny,
  unlessGitFails,
  type Environment,
  type GitContext,
} from './git';

export interface Location {
  /** The main checkout, which identifies the project. */
  root: string;
  /** The top of the work tree that holds the folder, or the folder itself when it is plain. */
  checkout: string;
  /** The git directory that all the project's worktrees share. */
  repository?: string;
}

/** Which project a folder belongs to, in real paths. */
export async function locate(folder: string, environment: Environment): Promise<Location> {
  const context = { directory: await realDirectory(folder), environment };
  const { checkout, own, common: repository } = (await foldersOf(context)) ?? {};
  if (!checkout || !repository) return { root: context.directory, checkout: context.directory };
  const root = own === repository ? checkout : await mainCheckout(repository, environment);
  return { root: root ?? checkout, checkout, repository };
}

export async function positionOf(directory: string, environment: Environment): Promise<GitPosition> {
  const context = { directory, environment };
  // One call answers for the top of a checkout that has a commit, which is nearly always what is asked about.
  const args = ['rev-parse', '--show-cdup', 'HEAD', '--symbolic-full-name', 'HEAD', '--'];
  const answer = await gitText(context, args).catch(unlessGitFails);
  const [, head, branch] = /^\n([\da-f]+)\n(?:refs\/heads\/(.+)|HEAD)\n/.exec(answer ?? '') ?? [];
  if (head) return { ...(branch && { branch }), head };
  return (await checkoutOf(context)) ? positionInRepository(context) : {};
}

export async function positionInRepository(context: GitContext): Promise<GitPosition> {
  const [ref, head] = await Promise.all([
    gitTextIfAny(context, ['symbolic-ref', '--quiet', 'HEAD']),
    commitOf(context, 'HEAD'),
  ]);
  return { ...(ref && { branch: ref.replace(/^refs\/heads\//, '') }), ...(head && { head }) };
}

export function commitOf(context: GitContext, revision: string): Promise<string | undefined> {
  return gitTextIfAny(context, [
    'rev-parse',
    '--quiet',
    '--verify',
    '--end-of-options',
    `${revision}^{commit}`,
  ]);
}

/** The top of the work tree around a folder. There is none where git is missing, or ignores the whole folder. */
export async function checkoutOf(context: GitContext): Promise<string | undefined> {
  return (await foldersOf(context))?.checkout;
}

/** A work tree's top, its own git directory, the one that it shares with the other worktrees, and its objects. */
export interface Folders {
  checkout: string;
  own: string;
  common: string;
  objects: string;
}

export async function foldersOf(context: GitContext): Promise<Folders | undefined> {
  try {
    const args = ['rev-parse', '--git-dir', '--git-common-dir', '--git-path', 'objects', '--show-toplevel'];
    const [own = '', common = '', objects = '', ...top] = (await gitText(context, args)).split('\n');
    const real = (folder: string) => realPath(path.resolve(context.directory, folder));
    const folders = {
      checkout: real(top.join('\n')),
      own: real(own),
      common: real(common),
      objects: real(objects),
    };
    if (folders.checkout === real('.')) return folders;
    return (await gitTextIfAny(context, ['check-ignore', '--quiet', '.'])) === undefined
      ? folders
      : undefined;
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    if (error.status === 'not-installed' || /not a git repository|in a work tree/.test(error.stderr))
      return undefined;
    throw error;
  }
}

export async function realDirectory(folder: string): Promise<string> {
  try {
    if ((await fs.stat(folder)).isDirectory()) return await fs.realpath(folder);
  } catch (error) {
    if (!hasCode(error, 'ENOENT', 'ENOTDIR', 'ELOOP')) throw error;
  }
  throw directoryMissing(folder);
}

/** A bare repository has no main checkout. A submodule's is named in its configuration. */
async function mainCheckout(repository: string, environment: Environment): Promise<string | undefined> {
  const config = ['config', '--file', path.join(repository, 'config'), 'core.worktree'];
  const named = await gitTextIfAny({ directory: repository, environment }, config);
  if (named) return path.resolve(repository, named);
  return path.basename(repository) === '.git' ? path.dirname(repository) : undefined;
}
