import type { InputOf } from '../../contract/devam';
import { isBusy } from '../../model/session';
import type { OpenProject } from '../core/projects';
import { readRun, runsOf, type RunState } from '../core/run-state';
import { freshTask, whenTask } from '../core/task-state';
import type { Operation, Work } from '../core/work';
import { summariseTask } from './task-summary';

/** A task that has been quiet this long folds into History. */
const quietMs = 7 * 24 * 60 * 60 * 1000;

export function currentTasksFilter(work: Work) {
  return { status: 'open' as const, touchedAt: { from: work.options.now() - quietMs } };
}

export const listTasks: Operation<'task.list'> = async (work, input) => {
  const { project: id, part, offset, limit } = input;
  const projects = id === undefined ? await work.projects.all() : [await work.projects.open(id)];
  const order = part === 'recent' ? 'touchedAt' : 'number';
  const keys = (project: OpenProject) =>
    conditions(work, part)
      .flatMap((where) =>
        project.store.pick('task', ['id', 'number', 'touchedAt'], where, {
          order: `-${order}`,
          limit: offset + limit,
        }),
      )
      .map((key) => ({ project, ...key }));
  return projects
    .flatMap(keys)
    .sort((a, b) => b[order] - a[order] || b.number - a.number)
    .slice(offset, offset + limit)
    .flatMap(({ project, id }) => {
      const task = project.store.get('task', id);
      return task ? [summariseTask({ project, task })] : [];
    });
};

/** A task is in `part` when it meets one of these. */
function conditions(work: Work, part: InputOf<'task.list'>['part']) {
  const current = currentTasksFilter(work);
  if (part === 'current') return [current];
  if (part === 'all') return [{}];
  if (part !== 'history') return [{ status: 'open' as const }];
  const quiet = { status: 'open' as const, touchedAt: { before: current.touchedAt.from } };
  return [quiet, { status: ['done' as const, 'archived' as const] }];
}

export const waitForTask: Operation<'task.wait'> = async (work, { task: number }) => {
  const context = await work.projects.task(number);
  const states = () => runsOf(context).map((run) => readRun(context.project.store, run));
  await whenTask(work, number, () => !work.locks.isBusy(number) && !states().some(hasWorkAhead));
  return summariseTask({ ...context, task: freshTask(context) });
};

function hasWorkAhead({ standing, queued }: RunState): boolean {
  return isBusy(standing) || (standing === 'running' && queued > 0);
}
