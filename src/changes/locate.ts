import fs from 'node:fs/promises';
import path from 'node:path';
import { hasCode } from '../model/errors';
import type { GitPosition } from '../model/file-change';
import { directoryMissing, GitError, gitText, gitTextIfAny, type Environment, type GitContext } from './git';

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
  const checkout = await checkoutOf(context);
  if (!checkout) return { root: context.directory, checkout: context.directory };

  const folders = (await gitText(context, ['rev-parse', '--git-dir', '--git-common-dir'])).split('\n');
  const [own, repository = ''] = await Promise.all(
    folders.map((each) => fs.realpath(path.resolve(context.directory, each))),
  );
  const root = own === repository ? checkout : await mainCheckout(repository, environment);
  return { root: root ?? checkout, checkout, repository };
}

export async function positionOf(directory: string, environment: Environment): Promise<GitPosition> {
  const context = { directory, environment };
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
  try {
    const top = await fs.realpath(await gitText(context, ['rev-parse', '--show-toplevel']));
    if (top === (await fs.realpath(context.directory))) return top;
    return (await gitTextIfAny(context, ['check-ignore', '--quiet', '.'])) === undefined ? top : undefined;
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
