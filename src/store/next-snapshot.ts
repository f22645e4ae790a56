import { msg } from '../i18n/phrase';
import { messageOf } from '../model/errors';
import { writeDurably } from '../platform/write-file';
import { backUpSealedJournals, backUpSnapshot, removeEarlierBackups } from './backups';
import { load, replay } from './load';
import { damaged, nextSnapshotFile, snapshotFile, type StoreFolders } from './location';
import { migrations } from './migrations';
import { saveIndexes, type Indexer } from './saved-index';
import { readSnapshot, snapshotPieces } from './snapshot';
import type { Job } from './worker';

/** The worker's side of `runInWorker`. It needs nothing from the host. */
export async function doJob(job: Job, indexers: Indexer<unknown>[]): Promise<string | undefined> {
  if (job.kind === 'snapshot') return writeNextSnapshot(job, indexers);
  await upgrade(job.folders);
  return undefined;
}

/** Folds the sealed journals into a new snapshot beside the old, and backs it up. Answers with why the backup failed, if it did. */
async function writeNextSnapshot(
  { folders, format, sealed }: Job & { kind: 'snapshot' },
  indexers: Indexer<unknown>[],
): Promise<string | undefined> {
  const file = snapshotFile(folders.directory);
  // Every page that it keeps is checked as it is copied.
  const image = await readSnapshot(folders.dist, file, format, { lazily: true });
  try {
    if (image.sequence < sealed.sequence) await replay(image, folders.directory, sealed.sequence);
    if (image.generation !== sealed.generation || image.sequence !== sealed.sequence) {
      throw damaged(msg`${file} and its journals do not reach change ${sealed.sequence}.`);
    }
    await saveIndexes(image.tables, indexers);
    const pieces = snapshotPieces(image);
    writeDurably(nextSnapshotFile(folders.directory), pieces);
    try {
      backUpSealedJournals(folders, sealed);
      backUpSnapshot(folders.backups, sealed, pieces);
      removeEarlierBackups(folders.backups, image);
      return undefined;
    } catch (error) {
      return messageOf(error);
    }
  } finally {
    image.tables.close();
  }
}

async function upgrade(folders: StoreFolders): Promise<void> {
  const log = { info: () => undefined, warn: () => undefined };
  (await load({ ...folders, log }, migrations)).image.tables.close();
}
