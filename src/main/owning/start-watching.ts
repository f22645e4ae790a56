import { messageOf } from '../../model/errors';
import { cancelImports } from '../../work/history/import-sessions';
import { beginWatches, endWatches } from '../../work/history/watches';
import type { Work } from '../../work/work';

/** Watches the projects whose outside sessions the person asked for. Returns the way to end that, and any import. */
export function startWatching(work: Work): () => Promise<void> {
  try {
    beginWatches(work);
  } catch (error) {
    work.setting.log.warn(`Outside sessions are not watched. ${messageOf(error)}`);
  }
  return async () => {
    await Promise.all([endWatches(work), cancelImports(work)]);
  };
}
