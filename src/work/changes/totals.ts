import { isDeepStrictEqual } from 'node:util';
import type { TaskSummary } from '../../contract/summaries';
import { messageOf } from '../../model/errors';
import { totalsOf } from '../../model/file-change';
import type { Run } from '../../model/run';
import { put } from '../../store/change';
import type { OpenProject, TaskContext } from '../core/projects';
import { runsOf } from '../core/run-state';
import type { Work } from '../core/work';
import { combineSteps, sinceUpdate, turnSteps } from './steps';
import { taskChanges } from './task-changes';

/** Recounts under the task's lock, so that whoever waits for the task sees the new counts. */
export function refreshTotals(work: Work, context: TaskContext, run?: Run): Promise<void> {
  return work.locks.run(context.task.number, () => recount(context, run));
}

/** Stores the size of a run's diff and of its attempt's, or of every run's when none is given. */
export async function recount(context: TaskContext, only?: Run): Promise<void> {
  const { project, task } = context;
  const attempts = new Map<string, Run['attemptTotals']>();
  for (const run of runsOf(context)) {
    if (run.role !== 'work' || (only && only.directory !== run.directory)) continue;
    const attemptTotals = attempts.get(run.directory) ?? totalsOf(await taskChanges(context, run));
    attempts.set(run.directory, attemptTotals);
    const totals =
      only && only.id !== run.id
        ? run.totals
        : totalsOf(await combineSteps(context, sinceUpdate(context, [run], turnSteps(context, [run]))));
    const stored = project.store.get('run', run.id);
    if (stored && !isDeepStrictEqual([stored.totals, stored.attemptTotals], [totals, attemptTotals]))
      project.commit(task, [put('run', { ...stored, totals, attemptTotals })]);
  }
}

/** Counts the tasks of format 1 whose changes are not simply those of their one run. Each is counted once. */
export function countOldTasks(work: Work, project: OpenProject): void {
  const { store } = project;
  const later = store.pick('run', ['taskId'], { role: 'work', number: { from: 2 } });
  const taskIds = [...later, ...store.pick('revert', ['taskId'])].map(({ taskId }) => taskId);
  const uncounted = store
    .pick('run', ['taskId', 'totals', 'attemptTotals'], { taskId: taskIds })
    .flatMap(({ taskId, totals, attemptTotals }) => (totals?.files && !attemptTotals ? taskId : []));
  for (const task of store.find('task', { id: uncounted })) {
    refreshTotals(work, { project, task }).catch((error: unknown) => {
      work.options.log.warn(`Counting the changes of task ${task.number}: ${messageOf(error)}`);
    });
  }
}

/** The size of the task's changes, from the stored counts. A run that has just taken over has none of its own yet. */
export function taskTotals(current: Run | undefined, runs: Run[]): TaskSummary['changes'] {
  const attempt = runs.filter(({ directory }) => directory === current?.directory);
  const totals =
    attempt.findLast(({ attemptTotals }) => attemptTotals)?.attemptTotals ??
    // A store of format 1 has counted each run alone.
    attempt.findLast((run) => run.totals?.files)?.totals;
  return totals?.files
    ? { fileCount: totals.files, added: totals.added, removed: totals.removed }
    : undefined;
}
