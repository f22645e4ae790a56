import type { Run } from '../../model/run';
import { put } from '../../store/change';
import type { Held } from '../projects/open-project';
import { readRun } from '../reading/run-state';
import { runsNamed } from '../reading/runs-of';
import { queueOf } from '../sessions/catch-up';
import { withTask } from '../tasks/with-task';
import type { Operation, Work } from '../work';
import { takeBack } from './cancel-message';

export const stop: Operation<'run.stop'> = (work, { task, run }) =>
  withTask(work, task, (held) => stopRuns(work, held, runsNamed(held, run)));

/** Ends the runs' processes and cancels what waited for them. Answers how many were live. */
export async function stopRuns(work: Work, { project, task }: Held, runs: Run[]): Promise<number> {
  const launches = project.store.find('launch', { runId: runs.map(({ id }) => id) });
  await Promise.all(launches.map(async ({ id }) => (await work.keepers.of(id)).stop()));
  const because = 'The run was stopped before it was delivered.';
  const waiting = runs.flatMap((run) => queueOf(project, run.id));
  project.commit(
    task,
    waiting.map((message) => put('message', { ...message, state: 'cancelled', because })),
  );
  return launches.length;
}

/** Halts what the runs are doing and leaves their sessions alive. The queue goes too, or the agent would start again. */
export const interrupt: Operation<'run.interrupt'> = (work, { task, run: number }) =>
  withTask(work, task, async (held) => {
    let reached = 0;
    for (const run of runsNamed(held, number)) {
      const { launch, standing } = readRun(held.project.store, run);
      for (const message of queueOf(held.project, run.id))
        await takeBack(work, held, message, 'The run was interrupted.');
      if (!launch || !['starting', 'working', 'waiting', 'running'].includes(standing)) continue;
      await (await work.keepers.of(launch.id)).interrupt();
      reached++;
    }
    return reached;
  });
