import { commitTree, identity, treeOf, treeWith } from '../../changes/commit';
import { git, gitList, rawDiff, type GitContext } from '../../changes/git';
import { GitIndex } from '../../changes/git-index';
import { commitOf } from '../../changes/locate';
import { concludeMerge } from '../../changes/merge';
import { describeConflicts } from '../../changes/replay';
import { stage } from '../../changes/stage';
import { msg } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import { oneLine } from '../../model/text';
import { somePaths } from '../changes/steps';
import { committable, type Share } from '../changes/task-result';
import type { TaskContext } from '../core/projects';
import { paragraphs } from '../core/prose';
import { sharedPaths, whyShared } from './select-changes';
import { bullets, whatWasDone } from './what-was-done';

/** The task's title and what was done. With `since`, it tells only of the turns after that time. */
export function commitMessageOf(context: TaskContext, since?: number): string {
  const done = whatWasDone(context, since);
  if (since !== undefined && done.length === 1 && done[0]) return subjectAndRest(done[0]);
  return paragraphs(context.task.title, done.length > 1 ? bullets(done) : done[0]);
}

function subjectAndRest(sentence: string): string {
  const subject = oneLine(sentence.replace(/\.$/, ''), 72);
  return paragraphs(subject, subject.endsWith('…') && sentence);
}

/**
 * The tree of `onto` with a task's changes and nobody else's. It throws for a file in which they cannot be told apart,
 * unless that is `inOwnWorktree`, where the file is taken whole.
 */
export async function treeWithShare(
  share: Share,
  place: GitContext,
  { onto, inOwnWorktree = false }: { onto: string; inOwnWorktree?: boolean },
): Promise<string> {
  const { project, task, run, steps } = share;
  const shared = sharedPaths(share, run.worktree ? [] : steps, ['person', 'overlap', 'unattended']);
  const { tree, left } = await treeWith({
    ...place,
    onto,
    files: committable(steps),
    contents: project.contents,
    leave: new Map([...shared].map(([path, mark]) => [path, whyShared[mark]])),
    takeWhole: inOwnWorktree,
  });
  if (left.length === 0) return tree;
  throw new DevamError(
    'conflict',
    msg`The changes of #${task.number} cannot be committed apart from other work: ${describeConflicts(left)}. Push the work that they build on, or use \`devam finish ${task.number}\` and commit them by hand.`,
  );
}

/** Commits what is uncommitted of a task's changes to the branch that its directory is on. Other edits stay as they are. */
export async function commitOnBranch(share: Share, place: GitContext, message: string): Promise<string> {
  if (share.run.worktree) await requireNoConflicts(place);
  else if (await commitOf(place, 'MERGE_HEAD'))
    throw new DevamError('conflict', msg`A merge is under way in ${place.directory}. Finish it first.`);
  const head = (await commitOf(place, 'HEAD')) ?? '';
  const tree = await treeWithShare(share, place, { onto: head, inOwnWorktree: !!share.run.worktree });
  if (tree === (await treeOf(place, head))) return head;

  const commit = await commitTree(place, { tree, parents: [head], message, published: true });
  // The index goes first, so that a kill in between leaves the changes staged and not undone.
  if (share.run.worktree) await stageAsIn(place, head, commit);
  else await stage({ ...place, files: committable(share.steps), contents: share.project.contents });
  const reason = `commit: ${oneLine(message.split('\n', 1).join())}`;
  await git(place, ['update-ref', '-m', reason, 'HEAD', commit, head], { variables: await identity(place) });
  return commit;
}

/** Concludes a merge that has been resolved, and throws for one that has not. */
export async function requireNoConflicts(place: GitContext): Promise<void> {
  const unresolved = await concludeMerge(place);
  if (unresolved.length > 0)
    throw new DevamError(
      'conflict',
      msg`A merge in ${place.directory} still has conflicts, in ${somePaths(unresolved)}. Have the agent resolve them first.`,
    );
}

async function stageAsIn(place: GitContext, head: string, commit: string): Promise<void> {
  const index = await GitIndex.read(place);
  const files = await rawDiff(place, ['diff-tree', '-r', head, commit]);
  await index?.update(files.map(({ name, to }) => index.updateTo(name, [to])));
}

/** The files that differ from the last commit, or that git would offer to add. */
export async function uncommittedPaths(place: GitContext): Promise<string[]> {
  const records = await gitList(place, ['status', '-z', '--porcelain', '--no-renames']);
  return records.map((record) => record.slice(3));
}
