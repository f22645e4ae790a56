import { messageOf } from '../../model/errors';
import type { Run } from '../../model/run';
import type { Held } from '../projects/open-project';
import type { Work } from '../work';

/** Brings the record of the runs' running turns up to this moment. If a keeper cannot, its last record stands. */
export async function readNow(work: Work, { project: { store } }: Held, runs: Run[]): Promise<void> {
  const writers = runs.filter(({ role }) => role === 'work').map(({ id }) => id);
  const runId = store.pick('turn', ['runId'], { runId: writers, state: 'running' }).map((turn) => turn.runId);
  const readings = store
    .find('launch', { runId })
    .map(async ({ id }) => (await work.keepers.of(id)).checkpoint());
  await Promise.all(readings).catch((error: unknown) => {
    work.setting.log.warn(`Reading a running turn: ${messageOf(error)}`);
  });
}
