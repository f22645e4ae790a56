import { msg } from '../i18n/phrase';
import { DevamError } from '../model/errors';
import { commitTree, identity, isAncestor } from './commit';
import { Disk } from './disk';
import { joinRecords } from './file-names';
import { git, GitError, gitList, gitText, type GitContext } from './git';
import { commitOf } from './locate';

/** Merges a commit into what is checked out. Resolves to the files in conflict, for which the merge is left open. */
export async function merge(place: GitContext, commit: string, message: string): Promise<string[]> {
  try {
    const args = [
      'merge',
      '--quiet',
      '--ff',
      '--commit',
      '--no-squash',
      '--no-autostash',
      '-m',
      message,
      commit,
    ];
    await git(place, args, { variables: await identity(place) });
    return [];
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    if (await commitOf(place, 'MERGE_HEAD')) return unmerged(place);
    throw new DevamError('conflict', msg`Nothing was merged in ${place.directory}. ${error.stderr}`);
  }
}

/** Commits an open merge, unless some files still hold conflict markers. Resolves to those. */
export async function concludeMerge(place: GitContext): Promise<string[]> {
  if (!(await commitOf(place, 'MERGE_HEAD'))) return [];
  const names = await unmerged(place);
  const disk = new Disk(place.directory);
  const unresolved = names.filter((name) => {
    const stat = disk.stat(name);
    return typeof stat === 'object' && /^(<{7}|>{7}) /m.test(String(disk.read(name, stat)));
  });
  if (unresolved.length > 0) return unresolved;
  await git(place, ['update-index', '-z', '--add', '--remove', '--stdin'], { input: joinRecords(names) });
  await git(place, ['commit', '--quiet', '--no-edit', '--cleanup=strip'], {
    variables: await identity(place),
  });
  return [];
}

/** A commit that holds both, made without touching any file. */
export async function mergeCommits(
  place: GitContext,
  [ours, theirs]: [string, string],
  message: string,
): Promise<string | undefined> {
  if (await isAncestor(place, theirs, ours)) return ours;
  if (await isAncestor(place, ours, theirs)) return theirs;
  try {
    const tree = await gitText(place, ['merge-tree', '--write-tree', ours, theirs]);
    return await commitTree(place, { tree, parents: [ours, theirs], message, published: true });
  } catch (error) {
    if (error instanceof GitError && error.status === 1) return undefined;
    if (error instanceof GitError && error.stderr.includes('--write-tree'))
      throw new DevamError(
        'git',
        msg`Someone else has pushed to the branch, and merging that needs git 2.38 or later.`,
      );
    throw error;
  }
}

function unmerged(place: GitContext): Promise<string[]> {
  return gitList(place, ['diff-files', '-z', '--name-only', '--diff-filter=U']).then((names) => [
    ...new Set(names),
  ]);
}
