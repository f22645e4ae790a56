import fs from 'node:fs';
import { msg } from '../i18n/phrase';
import { DevamError, messageOf } from '../model/errors';
import { pacer } from '../platform/pacer';
import { backUpSnapshot, checkAgainstBackups, startGeneration } from './backups';
import type { JournalEnd } from './journal';
import { decodeEntries, restOf, type Entry } from './journal-entry';
import {
  damaged,
  fileAt,
  filesIn,
  holdsStore,
  snapshotFile,
  tooNew,
  unreadable,
  type StoreLocation,
} from './location';
import { formatAfter, migrate, type Migration } from './migrations';
import { kinds, missingColumns } from './schema';
import { readSnapshot, snapshotBytes, type StoreImage } from './snapshot';

export interface Loaded {
  image: StoreImage;
  end: JournalEnd;
  snapshot: { sequence: number; size: number };
}

/** Opens a store's snapshot, and replays its journals. It writes only to upgrade one from an older format. */
export async function load(location: StoreLocation, migrations: readonly Migration[]): Promise<Loaded> {
  if (!holdsStore(location.directory)) {
    const message = msg`There is no task store in ${location.directory}. If it was wiped, recover it from its backups.`;
    throw new DevamError('store-missing', message);
  }
  const file = snapshotFile(location.directory);
  const image = await readSnapshot(location.dist, file, formatAfter(migrations), { lazily: true });
  try {
    const snapshot = { sequence: image.sequence, size: fs.statSync(file).size };
    const end = await replay(image, location.directory);
    checkAgainstBackups(location, image, end);
    if (image.format === formatAfter(migrations)) {
      checkColumns(image, file);
      return { image, end, snapshot };
    }
    await upgrade(location, image, migrations);
  } catch (error) {
    image.tables.close();
    throw error;
  }
  image.tables.close();
  return load(location, migrations);
}

/** Migrates from the backup just made, which also proves that the backup can be read. */
async function upgrade(
  location: StoreLocation,
  old: StoreImage,
  migrations: readonly Migration[],
): Promise<void> {
  const backup = backUpSnapshot(location.backups, old, snapshotBytes(old));
  const image = await readSnapshot(location.dist, backup, old.format);
  try {
    migrate(image, migrations);
    startGeneration(location, image);
    location.log.info(`Upgraded ${location.directory} from format ${old.format}. Its backup is ${backup}.`);
  } catch (cause) {
    if (cause instanceof DevamError) throw cause;
    const message = msg`The task store in ${location.directory} could not be upgraded (${messageOf(cause)}). It is unchanged, and the earlier version of Devam still opens it.`;
    throw new DevamError('version', message, { cause });
  } finally {
    image.tables.close();
  }
}

/** A field that has no column would be dropped silently. */
function checkColumns({ tables }: StoreImage, file: string): void {
  const missing = kinds.flatMap((kind) => missingColumns(tables, kind).map(({ name }) => `${kind}.${name}`));
  if (missing.length > 0) {
    const message = msg`${file} is from another build of Devam, and has no place for ${missing.join(', ')}. It was left untouched. Open it with that build.`;
    throw new DevamError('version', message);
  }
}

/**
 * Brings a snapshot's image up to date from the journals beside it, or up to the sequence number `until`.
 * Any inconsistency is an error, except an incomplete last write.
 */
export async function replay(image: StoreImage, directory: string, until = Infinity): Promise<JournalEnd> {
  const pause = pacer();
  const all = filesIn(directory, 'journal');
  const stray = all.find(({ generation, size }) => generation > image.generation && size > 0);
  if (stray) throw damaged(msg`${stray.file} belongs to a later snapshot than the one beside it.`);

  const journals = all.filter(({ generation, sequence }) => {
    return generation === image.generation && sequence >= image.sequence && sequence < until;
  });
  let end: JournalEnd | undefined;
  for (const { file, size, ...start } of journals) {
    // A failed `seal` leaves an empty journal, while commits go on in the previous one.
    if (size === 0 && start.sequence < image.sequence) continue;
    if (start.sequence !== image.sequence) {
      throw damaged(msg`${file} does not follow on from change ${image.sequence}.`);
    }
    const bytes = await fs.promises.readFile(file).catch((error: unknown) => {
      throw unreadable(file, error);
    });
    let length = 0;
    for (const { entry, length: reached } of decodeEntries(bytes)) {
      if (entry.format > image.format) throw tooNew(file);
      if (entry.sequence !== image.sequence + 1)
        throw damaged(msg`${file} lacks change ${image.sequence + 1}.`);
      advance(image, entry);
      length = reached;
      await pause();
    }
    const rest = restOf(bytes, length);
    if (rest === 'damaged') throw damaged(msg`${file} is unreadable from byte ${length}.`);
    end = { start, length, torn: rest === 'torn' };
  }
  if (!end) throw damaged(msg`${fileAt(directory, 'journal', image)} is missing.`);
  return end;
}

export function advance(image: StoreImage, { changes, sequence, at }: Entry): void {
  image.tables.apply(changes);
  image.sequence = sequence;
  image.savedAt = at;
}
