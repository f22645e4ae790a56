import { createHash } from 'node:crypto';
import path from 'node:path';
import { positionOf } from '../../changes/locate';
import { restoreIgnored } from '../../changes/worktree-ignored';
import { copyIncluded } from '../../changes/worktree-include';
import { addWorktree, removeWorktree } from '../../changes/worktrees';
import { msg, type Text } from '../../i18n/phrase';
import type { Environment } from '../../model/agent';
import { DevamError, textOf } from '../../model/errors';
import type { Run, Worktree } from '../../model/run';
import type { TaskContext } from '../core/projects';
import type { Work } from '../core/work';
import { runSetup, stoppable } from './worktree-setup';

type Progress = (text: Text) => void;

/** Makes a worktree for a task's run, at the commit that the task started from, and sets it up. */
export async function createWorktree(
  work: Work,
  context: TaskContext,
  run: Pick<Run, 'id' | 'number'>,
  progress: Progress,
) {
  const { project, task } = context;
  const { name } = project.entry();
  const first = project.store.first('turn', { taskId: task.id }, { order: 'startedAt' });
  const base = first?.before?.head ?? (await baseIn(task.directory, await project.environment()));

  // Numbers alone can repeat, as after a run was moved. With the run's id, only a repeated request gets the same name.
  const slug = `${task.number}-${run.number}-${createHash('sha256').update(run.id).digest('hex').slice(0, 4)}`;
  const directory = path.join(work.options.home.worktrees, `${name}-${slug}`);
  const worktree = { branch: `devam/${slug}`, base };
  const warnings = await build(work, context, { number: run.number, directory, worktree }, progress);
  return { directory, worktree, warnings };
}

/** The commit that a worktree of this checkout would start from. */
export async function baseIn(checkout: string, environment: Environment): Promise<string> {
  const { head } = await positionOf(checkout, environment);
  if (head) return head;
  throw new DevamError(
    'git',
    msg`A worktree needs a git repository with a commit, and ${checkout} is not one. Make a first commit, or ask for the task without a worktree.`,
  );
}

/** Makes a run's removed worktree again, since a run never falls back on the checkout. Returns what to tell the person. */
export async function recreateWorktree(
  work: Work,
  context: TaskContext,
  { number, directory, worktree }: Run,
): Promise<Text[]> {
  if (!worktree) return [];
  const warnings = await build(work, context, { number, directory, worktree }, () => undefined);
  return [msg`Its worktree was gone, and has been made again from ${worktree.branch}.`, ...warnings];
}

/** Returns warnings: a set-up that fails leaves a worktree that the agent can still repair. */
function build(
  work: Work,
  { project, task }: TaskContext,
  { number, directory, worktree }: { number: number; directory: string; worktree: Worktree },
  progress: Progress,
): Promise<Text[]> {
  return stoppable(work, { task: task.number, run: number }, async (signal) => {
    const { root, settings } = project.entry();
    const environment = await project.environment();
    const request = { root, directory, ...worktree, environment };
    const warnings = [];
    progress(msg`Making a worktree`);
    await addWorktree(request);
    try {
      await copyIncluded(root, directory, environment);
      if (settings.worktreeSetup)
        await runSetup({ command: settings.worktreeSetup, directory, environment, progress, signal });
    } catch (error) {
      warnings.push(textOf(error));
    }
    // Half set up, it would pass for ready the next time, or belong to no run at all.
    if (signal.aborted) await removeWorktree({ ...request, unused: true });
    else restoreIgnored(directory);
    return warnings;
  });
}
