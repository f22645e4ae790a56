import type { Run } from '../../model/run';
import { put } from '../../store/change';
import type { Held } from '../projects/open-project';
import { readRun } from '../reading/run-state';
import { runsNamed, runsOf } from '../reading/runs-of';
import { queueOf } from '../sessions/catch-up';
import { withTask } from '../tasks/with-task';
import type { Operation, Work } from '../work';
import { stopSetup } from '../worktrees/stop-setup';
import { takeBack } from './cancel-message';

export const stop: Operation<'run.stop'> = (work, { task, run }) => {
  const settingUp = stopSetup(work, task, run);
  return withTask(work, task, async (held) => {
    if (!settingUp) return stopRuns(work, held, runsNamed(held, run));
    // A run whose first worktree was being set up is not on record.
    const runs = runsOf(held).filter(({ number }) => number === (run ?? number));
    return 1 + (await stopRuns(work, held, runs));
  });
};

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
export const interrupt: Operation<'run.interrupt'> = (work, { task, run: number }) => {
  let reached = Number(stopSetup(work, task, number));
  return withTask(work, task, async (held) => {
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
};
