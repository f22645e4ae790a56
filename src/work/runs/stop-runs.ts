import { msg } from '../../i18n/phrase';
import type { Run } from '../../model/run';
import { isAtWork } from '../../model/session';
import { put } from '../../store/change';
import type { TaskContext } from '../core/projects';
import { readRun, runsNamed, runsOf } from '../core/run-state';
import { stopCommands, stopSetup } from '../core/stoppable';
import { withTask } from '../core/task-state';
import type { Operation, Work } from '../core/work';
import { holdQueue } from './messages';

export const stop: Operation<'run.stop'> = (work, { task, run }) => {
  const setup = stopSetup(work, task, run);
  stopCommands(work, task, run);
  return withTask(work, task, async (context) => {
    if (run === undefined || setup.reached) unqueue(context);
    if (!setup.reached) return stopRuns(work, context, runsNamed(context, run));
    // A run whose first worktree was being set up is not on record.
    const runs = runsOf(context).filter(({ number }) => number === (run ?? number));
    return 1 + (await stopRuns(work, context, runs));
  });
};

function unqueue({ project, task }: TaskContext): void {
  if (task.queued) project.commit(task, [put('task', { ...task, queued: undefined })]);
}

/** Ends the runs' processes and their checks, and holds what waited for them. Returns how many were live. */
export async function stopRuns(work: Work, context: TaskContext, runs: Run[]): Promise<number> {
  for (const { number } of runs) stopCommands(work, context.task.number, number);
  const launches = context.project.store.find('launch', { runId: runs.map(({ id }) => id) });
  await Promise.all(launches.map(async ({ id }) => (await work.keepers.of(id)).stop()));
  for (const run of runs) await holdQueue(work, context, run, msg`The run was stopped.`);
  const due = context.project.store.find('run', { id: runs.map(({ id }) => id), checkDue: ['now', 'later'] });
  context.project.commit(
    context.task,
    due.map((run) => put('run', { ...run, checkDue: undefined })),
  );
  return launches.length;
}

/** Halts what the runs are doing and leaves their sessions alive. The queue is held, or the agent would start again. */
export const interrupt: Operation<'run.interrupt'> = (work, { task, run: number }) => {
  const setup = stopSetup(work, task, number);
  return withTask(work, task, async (context) => {
    if (setup.reached) unqueue(context);
    let reached = Number(setup.reached);
    for (const run of runsNamed(context, number)) {
      const { launch, standing } = readRun(context.project.store, run);
      await holdQueue(work, context, run, msg`The run was interrupted.`);
      if (!launch || !isAtWork({ standing })) continue;
      await (await work.keepers.of(launch.id)).interrupt();
      reached++;
    }
    return reached;
  });
};
