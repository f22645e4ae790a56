import fs from 'node:fs';
import { isInAddedDirectory } from '../../changes/added-directories';
import { commitTree, isAncestor, treeOf, treeWith } from '../../changes/commit';
import type { Difference } from '../../changes/file-changes';
import type { GitContext } from '../../changes/git';
import { commitOf } from '../../changes/locate';
import { describeConflicts } from '../../changes/replay';
import { msg } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import type { Run } from '../../model/run';
import type { TaskContext } from '../core/projects';
import { currentRun } from '../core/run-state';
import { followRedirects } from '../core/task-state';
import { directorySteps, lastUpdate, type Step } from './steps';

/** One task's share in a result. */
export interface Share extends TaskContext {
  run: Run;
  steps: Step[];
}

/**
 * The task and those that it comes after, first to last, each with its current attempt. A worktree that was brought up to
 * date counts its predecessors' work among its own changes, so the list starts there.
 */
export function sharesOf({ project, task }: TaskContext): Share[] {
  const shares: Share[] = [];
  const passed = new Set<string>();
  for (let context = { project, task }; !passed.has(context.task.id);) {
    passed.add(context.task.id);
    const run = currentRun(context);
    if (run) shares.unshift({ ...context, run, steps: directorySteps(context, run) });
    const earlier = project.store.get('task', context.task.after ?? '');
    if (earlier && !(run && lastUpdate(context, run))) context = followRedirects({ project, task: earlier });
  }
  return shares;
}

/** What a commit can hold of these steps: nothing of an added directory. */
export function committable(steps: Step[]): Difference[] {
  return steps.flatMap(({ files }) => files.filter((file) => !isInAddedDirectory(file)));
}

/** A commit that holds the result of a task and its predecessors. It is the checkout's `head` if that has it all. */
export async function commitResult(
  context: TaskContext,
  checkout: GitContext,
  head: string,
): Promise<string> {
  const shares = sharesOf(context);
  const last = shares.at(-1);
  if (!last) return head;
  const { worktree, directory } = last.run;
  const tip = worktree && (await commitOf(checkout, `refs/heads/${worktree.branch}`));
  const onto = tip ?? head;
  const place = { ...checkout, directory: fs.existsSync(directory) ? directory : checkout.directory };
  const files = committable((tip ? [last] : shares).flatMap(({ steps }) => steps));
  // A worktree that was removed has all its files on its branch.
  const isSaved = tip && place.directory !== directory;
  const takeWhole = place.directory === directory;
  const { contents } = context.project;
  const { tree, left } = await treeWith({ ...place, onto, files: isSaved ? [] : files, contents, takeWhole });
  if (left.length > 0)
    throw new DevamError(
      'conflict',
      msg`No worktree can start from the result of #${last.task.number}: ${describeConflicts(left)}.`,
    );
  if (tree !== (await treeOf(place, onto)))
    return commitTree(place, { tree, parents: [onto], message: last.task.title });
  return (await isAncestor(place, onto, head)) ? head : onto;
}
