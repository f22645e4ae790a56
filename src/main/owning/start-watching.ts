import { messageOf } from '../../model/errors';
import type { Work } from '../../work/core/work';
import { cancelImports } from '../../work/import/import-sessions';
import { beginWatches, endWatches } from '../../work/import/watch';

/** Watches the projects whose outside sessions the person asked for. Returns a function that stops the watches and any import. */
export function startWatching(work: Work): () => Promise<void> {
  try {
    beginWatches(work);
  } catch (error) {
    work.options.log.warn(`Outside sessions are not watched. ${messageOf(error)}`);
  }
  return async () => {
    await Promise.all([endWatches(work), cancelImports(work)]);
  };
}
