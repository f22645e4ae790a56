import { messageOf } from '../../model/errors';
import type { Run } from '../../model/run';
import { withTimeout } from '../../platform/clock';
import type { TaskContext } from '../core/projects';
import { runsOf } from '../core/run-state';
import type { Work } from '../core/work';

/** How long to wait for new totals. They are counted under the task's lock, which a worktree's set-up may hold for minutes. */
const totalsMs = 1000;

/** Brings the record of the runs' running turns up to this moment. If a keeper cannot, its last record stands. */
export async function checkpointRunningTurns(
  work: Work,
  { project: { store } }: TaskContext,
  runs: Run[],
): Promise<void> {
  const writers = runs.filter(({ role }) => role === 'work').map(({ id }) => id);
  const runId = store.pick('turn', ['runId'], { runId: writers, state: 'running' }).map((turn) => turn.runId);
  const readings = store
    .find('launch', { runId })
    .map(async ({ id }) => (await work.keepers.of(id)).checkpoint());
  await Promise.all(readings).catch((error: unknown) => {
    work.options.log.warn(`Reading a running turn: ${messageOf(error)}`);
  });
}

/** Shell and custom agents never end a turn, so their files are only recorded when someone asks. */
export async function checkpointOpenEndedTurns(work: Work, context: TaskContext): Promise<void> {
  const { project, task } = context;
  const runs = runsOf(context).filter(
    ({ id }) => project.store.count('launch', { runId: id, activity: 'unknown' }) > 0,
  );
  if (runs.length === 0) return;
  await checkpointRunningTurns(work, context, runs);
  await withTimeout(
    totalsMs,
    work.locks.run(task.number, () => Promise.resolve()),
  );
}
