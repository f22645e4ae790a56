import type { OpenProject } from '../projects/open-project';
import type { Work } from '../work';
import { requireQuiet } from './require-quiet';

/**
 * Rewrites files in `directory` while no turn there is open, so that no run is credited with it. An agent with no signals
 * is always in a turn: that one is closed first, and another is opened afterwards.
 */
export async function betweenTurns<T>(
  work: Work,
  project: OpenProject,
  directory: string,
  rewrite: () => Promise<T>,
): Promise<T> {
  const { store } = project;
  requireQuiet(project, directory);
  const endless = store
    .find('launch', { activity: 'unknown' })
    .filter(
      ({ runId }) =>
        store.get('run', runId)?.directory === directory &&
        store.count('turn', { runId, state: 'running' }) > 0,
    );
  const keepers = await Promise.all(endless.map(({ id }) => work.keepers.of(id)));
  try {
    await Promise.all(keepers.map((keeper) => keeper.turn('close')));
    return await rewrite();
  } finally {
    await Promise.allSettled(keepers.map((keeper) => keeper.turn('open')));
  }
}
