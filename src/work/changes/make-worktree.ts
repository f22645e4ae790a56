import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { positionOf } from '../../changes/locate';
import { unsaveWorktree } from '../../changes/save-worktree';
import { restoreIgnored } from '../../changes/worktree-ignored';
import { copyIncluded } from '../../changes/worktree-include';
import { addWorktree, removeWorktree, type WorktreeRequest } from '../../changes/worktrees';
import { msg, type Text } from '../../i18n/phrase';
import type { Environment } from '../../model/agent';
import { DevamError, textOf } from '../../model/errors';
import type { Run, Worktree } from '../../model/run';
import { makePrivateDirectory } from '../../platform/paths';
import type { TaskContext } from '../core/projects';
import { authorOf, runNamed } from '../core/run-state';
import { StartStopped, stoppable } from '../core/stoppable';
import { followRedirects, freshTask } from '../core/task-state';
import type { Work } from '../core/work';
import { portVariables } from './ports';
import { commitResult } from './task-result';
import { runWorktreeCommand } from './worktree-setup';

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
  const start = await startOf(context);

  // Numbers alone can repeat, as after a run was moved. With the run's id, only a repeated request gets the same name.
  const slug = `${task.number}-${run.number}-${createHash('sha256').update(run.id).digest('hex').slice(0, 4)}`;
  const directory = path.join(work.options.home.worktrees, `${name}-${slug}`);
  const worktree = { branch: `devam/${slug}`, ...start };
  project.settingUp.add(task.id);
  work.projects.changes.emit(task.number);
  try {
    const warnings = await build(work, context, { number: run.number, directory, worktree }, progress);
    return { directory, worktree, warnings };
  } finally {
    project.settingUp.delete(task.id);
  }
}

/** Where the task's first turn began. Until it has had one, the result of the task that it comes after, or else HEAD. */
async function startOf({ project, task }: TaskContext): Promise<Omit<Worktree, 'branch'>> {
  const first = project.store.first('turn', { taskId: task.id }, { order: 'startedAt' });
  if (first?.before?.head) {
    const { worktree } = project.store.get('run', first.runId) ?? {};
    return { base: first.before.head, from: worktree ? worktree.from : first.before.branch };
  }
  const checkout = { directory: task.directory, environment: await project.environment() };
  const { base, from } = await baseIn(checkout.directory, checkout.environment);
  const earlier = project.store.get('task', task.after ?? '');
  return {
    base: earlier ? await commitResult(followRedirects({ project, task: earlier }), checkout, base) : base,
    from,
  };
}

/** The commit that a worktree of this checkout would start from, and its branch. */
export async function baseIn(checkout: string, environment: Environment): Promise<Omit<Worktree, 'branch'>> {
  const { head, branch } = await positionOf(checkout, environment);
  if (head) return { base: head, from: branch };
  throw new DevamError(
    'git',
    msg`A worktree needs a git repository with a commit, and ${checkout} is not one. Make a first commit, or ask for the task without a worktree.`,
  );
}

/**
 * Makes a run's worktree again if it was removed, since a run never falls back on the checkout, or finishes doing so
 * after a kill. Returns what to tell the person.
 */
export async function recreateWorktree(
  work: Work,
  context: TaskContext,
  { number, directory, worktree }: Run,
): Promise<Text[]> {
  if (!worktree) return [];
  const unfinished = path.join(
    makePrivateDirectory(work.options.home.worktrees),
    `${path.basename(directory)}.unfinished`,
  );
  if (fs.existsSync(directory) && !fs.existsSync(unfinished)) return [];
  fs.writeFileSync(unfinished, '');
  const warnings = await build(work, context, { number, directory, worktree }, () => undefined).catch(
    (error: unknown) => {
      if (!fs.existsSync(directory)) fs.rmSync(unfinished);
      throw error;
    },
  );
  fs.rmSync(unfinished);
  return [msg`Its worktree was gone, and has been made again from ${worktree.branch}.`, ...warnings];
}

/** Returns warnings: a set-up that fails leaves a worktree that the agent can still repair. */
function build(
  work: Work,
  context: TaskContext,
  { number, directory, worktree }: { number: number; directory: string; worktree: Worktree },
  progress: Progress,
): Promise<Text[]> {
  const { project } = context;
  return stoppable(work, { kind: 'set-up', task: freshTask(context).number, run: number }, async (signal) => {
    const { root, settings } = project.entry();
    const environment = await project.environment();
    const request = { root, directory, ...worktree, environment };
    // One that a killed owner left may have been worked in since.
    const unused = !fs.existsSync(directory);
    const warnings = [];
    if (signal.aborted) throw new StartStopped();
    progress(msg`Making a worktree`);
    await addWorktree({ ...request, signal }).catch((error: unknown) => {
      if (!signal.aborted) throw error;
    });
    try {
      signal.throwIfAborted();
      await copyIncluded(root, directory, environment);
      const command = settings.worktreeSetup;
      const variables = { ...environment, ...(await portVariables(work, { directory, worktree })) };
      const failure =
        command &&
        (await runWorktreeCommand('setUp', { command, directory, environment: variables, progress, signal }));
      if (failure) warnings.push(failure);
    } catch (error) {
      warnings.push(textOf(error));
    }
    await keepUnlessStopped({ ...request, unused }, signal);
    return warnings;
  });
}

/** Half set up, a worktree would pass for ready the next time, or belong to no run at all. */
async function keepUnlessStopped(
  request: WorktreeRequest & { base: string; unused: boolean },
  signal: AbortSignal,
): Promise<void> {
  if (signal.aborted) {
    await removeWorktree(request);
    throw new StartStopped();
  }
  restoreIgnored(request.directory);
  await unsaveWorktree(request, request.base);
}

export type WorktreeRun = Run & { worktree: Worktree };

/** The run whose worktree is meant: the one that is named, the one that it reviews, or the current one. */
export function worktreeRun(context: TaskContext, number: number | undefined): WorktreeRun {
  const run = authorOf(context, runNamed(context, number));
  if (run.worktree) return { ...run, worktree: run.worktree };
  throw new DevamError(
    'bad-input',
    msg`Run ${run.number} of #${context.task.number} has no worktree: it works in ${run.directory}.`,
  );
}

/** Like `worktreeRun`, for what needs the worktree's files. */
export function presentWorktree(context: TaskContext, number: number | undefined): WorktreeRun {
  const run = worktreeRun(context, number);
  if (fs.existsSync(run.directory)) return run;
  throw new DevamError(
    'directory-missing',
    msg`The worktree of run ${run.number} of #${context.task.number} was removed. Continue the run to make it again, or merge ${run.worktree.branch}.`,
  );
}
