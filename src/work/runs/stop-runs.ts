import type { Run } from '../../model/run';
import type { Held } from '../projects/open-project';
import { readRun } from '../reading/run-state';
import { runsNamed, runsOf } from '../reading/runs-of';
import { withTask } from '../tasks/with-task';
import type { Operation, Work } from '../work';
import { stopSetup } from '../worktrees/stop-setup';
import { holdQueue } from './held-messages';

export const stop: Operation<'run.stop'> = (work, { task, run }) => {
  const settingUp = stopSetup(work, task, run);
  return withTask(work, task, async (held) => {
    if (!settingUp) return stopRuns(work, held, runsNamed(held, run));
    // A run whose first worktree was being set up is not on record.
    const runs = runsOf(held).filter(({ number }) => number === (run ?? number));
    return 1 + (await stopRuns(work, held, runs));
  });
};

/** Ends the runs' processes and holds what waited for them. Answers how many were live. */
export async function stopRuns(work: Work, held: Held, runs: Run[]): Promise<number> {
  const launches = held.project.store.find('launch', { runId: runs.map(({ id }) => id) });
  await Promise.all(launches.map(async ({ id }) => (await work.keepers.of(id)).stop()));
  for (const run of runs) await holdQueue(work, held, run, 'The run was stopped.');
  return launches.length;
}

/** Halts what the runs are doing and leaves their sessions alive. The queue is held, or the agent would start again. */
export const interrupt: Operation<'run.interrupt'> = (work, { task, run: number }) => {
  let reached = Number(stopSetup(work, task, number));
  return withTask(work, task, async (held) => {
    for (const run of runsNamed(held, number)) {
      const { launch, standing } = readRun(held.project.store, run);
      await holdQueue(work, held, run, 'The run was interrupted.');
      if (!launch || !['starting', 'working', 'waiting', 'running'].includes(standing)) continue;
      await (await work.keepers.of(launch.id)).interrupt();
      reached++;
    }
    return reached;
  });
};
