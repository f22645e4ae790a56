import { isBusy } from '../../model/session';
import type { TaskContext } from '../core/projects';
import { isChecking, readRun, runsOf, type RunState } from '../core/run-state';
import { freshTask, whenTask } from '../core/task-state';
import type { Operation, Work } from '../core/work';
import { summariseTask } from './task-summary';
import { isWaiting, StartGate } from './waiting';

export const waitForTask: Operation<'task.wait'> = async (work, { task: number }) => {
  const context = await work.projects.task(number);
  const states = () => runsOf(context).map((run) => readRun(context.project.store, run));
  const isAtRest = () =>
    !work.locks.isBusy(number) && !isAboutToStart(work, context) && !states().some(hasWorkAhead);
  await whenTask(work, number, isAtRest);
  return summariseTask({ ...context, task: freshTask(context) });
};

/** It starts with no more from the person, and not at some later time. */
function isAboutToStart(work: Work, context: TaskContext): boolean {
  const { project } = context;
  const task = freshTask(context);
  if (!task.queued || task.repeats || task.startFailure) return false;
  return (
    !isWaiting({ project, task }) ||
    new StartGate(project, work.options.now()).describe(task).state === 'queued'
  );
}

function hasWorkAhead(state: RunState): boolean {
  const { standing, queued } = state;
  return isBusy(standing) || isChecking(state) || (standing === 'running' && queued > 0);
}
