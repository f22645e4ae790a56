import type { InputOf } from '../../contract/devam';
import { pacer } from '../../platform/pacer';
import { noticeStaleChecks } from '../checks/stale';
import type { OpenProject } from '../core/projects';
import type { Operation, Work } from '../core/work';
import { summariseTask } from './task-summary';

/** A task that has been quiet this long folds into History. */
const quietMs = 7 * 24 * 60 * 60 * 1000;

export function currentTasksFilter(work: Work) {
  return { status: 'open' as const, touchedAt: { from: work.options.now() - quietMs } };
}

export const listTasks: Operation<'task.list'> = async (work, input, { caller }) => {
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
  const page = projects
    .flatMap(keys)
    .sort((a, b) => b[order] - a[order] || b.number - a.number)
    .slice(offset, offset + limit);
  // A listener is told when a check goes stale.
  if (caller.trusted && !caller.listens) {
    for (const project of projects)
      await noticeStaleChecks(
        project,
        page.map((key) => key.id),
      );
  }
  const summaries = [];
  const pause = pacer();
  for (const { project, id } of page) {
    const task = project.store.get('task', id);
    if (task) summaries.push(summariseTask({ project, task }));
    await pause();
  }
  return summaries;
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
