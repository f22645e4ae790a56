import { isBusy } from '../../model/standing';
import { readRun, type RunState } from '../reading/run-state';
import { runsOf } from '../reading/runs-of';
import { summariseTask } from '../reading/task-summary';
import type { Operation } from '../work';
import { freshTask, whenTask } from './with-task';

export const waitForTask: Operation<'task.wait'> = async (work, { task: number }, { caller }) => {
  const held = await work.projects.task(number);
  const states = () => runsOf(held).map((run) => readRun(held.project.store, run));
  await whenTask(work, number, () => !work.queue.isBusy(number) && !states().some(hasWorkAhead));
  return summariseTask({ ...held, task: freshTask(held) }, caller.language);
};

function hasWorkAhead({ standing, queued }: RunState): boolean {
  return isBusy(standing) || (standing === 'running' && queued > 0);
}
