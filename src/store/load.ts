import fs from 'node:fs';
import { DevamError, messageOf } from '../model/errors';
import { backUpSnapshot, checkAgainstBackups, startGeneration } from './backups';
import type { JournalEnd } from './journal';
import { decodeEntries, type Entry } from './journal-entry';
import { damaged, fileAt, filesIn, holdsStore, snapshotFile, tooNew, type StoreLocation } from './location';
import { formatAfter, migrate, type Migration } from './migrations';
import { kinds, missingColumns } from './schema';
import { readSnapshot, snapshotBytes, type StoreImage } from './snapshot';

export interface Loaded {
  image: StoreImage;
  end: JournalEnd;
  snapshot: { sequence: number; size: number };
}

/** Reads a store into memory. It writes only to upgrade one from an older format. */
export async function load(place: StoreLocation, migrations: readonly Migration[]): Promise<Loaded> {
  if (!holdsStore(place.directory)) {
    const message = `There is no task store in ${place.directory}. If it was wiped, recover it from its backups.`;
    throw new DevamError('store-missing', message);
  }
  const file = snapshotFile(place.directory);
  const image = await readSnapshot(place.dist, file, formatAfter(migrations));
  try {
    const snapshot = { sequence: image.sequence, size: fs.statSync(file).size };
    const end = replay(image, place.directory);
    checkAgainstBackups(place, image, end);
    if (image.format === formatAfter(migrations)) {
      checkColumns(image, file);
      return { image, end, snapshot };
    }
    await upgrade(place, image, migrations);
  } catch (error) {
    image.tables.close();
    throw error;
  }
  image.tables.close();
  return load(place, migrations);
}

/** Migrates from the backup just made, which also proves that the backup can be read. */
async function upgrade(
  place: StoreLocation,
  old: StoreImage,
  migrations: readonly Migration[],
): Promise<void> {
  const backup = backUpSnapshot(place.backups, old, snapshotBytes(old));
  const image = await readSnapshot(place.dist, backup, old.format);
  try {
    migrate(image, migrations);
    startGeneration(place, image);
    place.log.info(`Upgraded ${place.directory} from format ${old.format}. Its backup is ${backup}.`);
  } catch (cause) {
    if (cause instanceof DevamError) throw cause;
    const message = `The task store in ${place.directory} could not be upgraded (${messageOf(cause)}). It is unchanged, and the earlier version of Devam still opens it.`;
    throw new DevamError('version', message, { cause });
  } finally {
    image.tables.close();
  }
}

/** A field with no column would be lost without a word. */
function checkColumns({ tables }: StoreImage, file: string): void {
  const missing = kinds.flatMap((kind) => missingColumns(tables, kind).map(({ name }) => `${kind}.${name}`));
  if (missing.length > 0) {
    const message = `${file} is from another build of Devam, and has no place for ${missing.join(', ')}. It was left untouched. Open it with that build.`;
    throw new DevamError('version', message);
  }
}

/**
 * Brings a snapshot's image up to date from the journals beside it, or as far as the seal at `until`.
 * Anything amiss is an error, apart from a torn end of the last journal.
 */
export function replay(image: StoreImage, directory: string, until = Infinity): JournalEnd {
  const all = filesIn(directory, 'journal');
  const stray = all.find(({ generation, size }) => generation > image.generation && size > 0);
  if (stray) throw damaged(stray.file, 'belongs to a later snapshot than the one beside it');

  const journals = all.filter(({ generation, sequence }) => {
    return generation === image.generation && sequence >= image.sequence && sequence < until;
  });
  let end: JournalEnd | undefined;
  for (const { file, size, ...start } of journals) {
    // An empty journal that later commits have passed by is what a failed seal leaves.
    if (size === 0 && start.sequence < image.sequence) continue;
    if (start.sequence !== image.sequence) {
      throw damaged(file, `does not follow on from change ${image.sequence}`);
    }
    const { entries, length, rest } = decodeEntries(read(file));
    for (const entry of entries) {
      if (entry.format > image.format) throw tooNew(file);
      if (entry.sequence !== image.sequence + 1) throw damaged(file, `lacks change ${image.sequence + 1}`);
      advance(image, entry);
    }
    if (rest === 'damaged') throw damaged(file, `is unreadable from byte ${length}`);
    end = { start, length, torn: rest === 'torn' };
  }
  if (!end) throw damaged(fileAt(directory, 'journal', image), 'is missing');
  return end;
}

export function advance(image: StoreImage, { changes, sequence, at }: Entry): void {
  image.tables.apply(changes);
  image.sequence = sequence;
  image.savedAt = at;
}

function read(file: string): Buffer {
  try {
    return fs.readFileSync(file);
  } catch (error) {
    throw damaged(file, `cannot be read (${messageOf(error)})`, error);
  }
}
