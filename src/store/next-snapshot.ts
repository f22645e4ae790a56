import fs from 'node:fs';
import { msg } from '../i18n/phrase';
import { writeDurably } from '../platform/write-file';
import { backUpSealedJournals, backUpSnapshot } from './backups';
import { replay } from './load';
import { damaged, filesIn, snapshotFile, type Position, type StoreFolders } from './location';
import { readSnapshot, snapshotBytes } from './snapshot';

export interface SnapshotRequest {
  folders: StoreFolders;
  format: number;
  sealed: Position;
}

/** The worker's job: folds the sealed journals into the snapshot, and backs both up. It needs nothing from the host. */
export async function writeNextSnapshot({ folders, format, sealed }: SnapshotRequest): Promise<void> {
  const file = snapshotFile(folders.directory);
  const image = await readSnapshot(folders.dist, file, format);
  // What the person deleted must not linger in the file's free pages.
  image.tables.run('PRAGMA secure_delete = ON');
  if (image.sequence < sealed.sequence) replay(image, folders.directory, sealed.sequence);
  if (image.generation !== sealed.generation || image.sequence !== sealed.sequence) {
    throw damaged(msg`${file} and its journals do not reach change ${sealed.sequence}.`);
  }

  const bytes = snapshotBytes(image);
  writeDurably(file, bytes);
  try {
    backUpSealedJournals(folders, sealed);
    backUpSnapshot(folders.backups, sealed, bytes);
  } finally {
    for (const journal of filesIn(folders.directory, 'journal')) {
      const folded = journal.generation !== sealed.generation || journal.sequence < sealed.sequence;
      if (folded) fs.rmSync(journal.file, { force: true });
    }
  }
}
