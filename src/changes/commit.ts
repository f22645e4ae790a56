import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { git, GitError, gitText, gitTextIfAny, type Environment, type GitContext } from './git';
import type { Conflict } from './replay';
import { stageOnCommit, type StageRequest } from './stage';

interface TreeRequest extends StageRequest {
  /** The commit that the changes are made on. Those that it has already are passed over. */
  onto: string;
  /** Takes a file that would be left as it is on disk instead, with whatever else it holds. */
  takeWhole?: boolean;
}

/** The tree of a commit with these changes and no others. The person's index, files and refs are not touched. */
export async function treeWith(request: TreeRequest): Promise<{ tree: string; left: Conflict[] }> {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'devam-index-'));
  const place = { ...request, index: path.join(folder, 'index') };
  try {
    await git(place, ['read-tree', request.onto]);
    const left = await stageOnCommit(place);
    return { tree: await gitText(place, ['write-tree']), left };
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

export function treeOf(place: GitContext, commit: string): Promise<string> {
  return gitText(place, ['rev-parse', `${commit}^{tree}`]);
}

/** Makes a commit that no ref points at yet. One that is to be `published` is signed if the person's commits are. */
export async function commitTree(
  place: GitContext,
  {
    tree,
    parents,
    message,
    published,
  }: { tree: string; parents: string[]; message: string; published?: boolean },
): Promise<string> {
  const signs = published && (await gitTextIfAny(place, ['config', '--bool', 'commit.gpgSign'])) === 'true';
  const args = [
    'commit-tree',
    signs ? '-S' : '--no-gpg-sign',
    ...parents.flatMap((each) => ['-p', each]),
    tree,
  ];
  return gitText(place, args, { variables: await identity(place), input: `${message.trim()}\n` });
}

export async function isAncestor(place: GitContext, older: string, newer: string): Promise<boolean> {
  return (
    older === newer ||
    (await gitTextIfAny(place, ['merge-base', '--is-ancestor', older, newer])) !== undefined
  );
}

/** A fallback author, for a person who has not told git their name. */
export async function identity(place: GitContext): Promise<Environment> {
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
