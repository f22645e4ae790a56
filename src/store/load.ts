import fs from 'node:fs';
import { DevamError, messageOf } from '../model/errors';
import { backUpSnapshot, checkAgainstBackups } from './backups';
import { startGeneration } from './generation';
import type { JournalEnd } from './journal';
import { formatAfter, migrate, type Migration } from './migrations';
import { holdsStore, snapshotFile, type Place } from './place';
import { replay } from './replay';
import { kinds, missingColumns } from './schema';
import { readSnapshot, snapshotBytes, type Image } from './snapshot';

export interface Loaded {
  image: Image;
  end: JournalEnd;
  snapshot: { sequence: number; size: number };
}

/** Reads a store into memory. It writes only to upgrade one from an older format. */
export async function load(place: Place, migrations: readonly Migration[]): Promise<Loaded> {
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
async function upgrade(place: Place, old: Image, migrations: readonly Migration[]): Promise<void> {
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
function checkColumns({ tables }: Image, file: string): void {
  const missing = kinds.flatMap((kind) => missingColumns(tables, kind).map(({ name }) => `${kind}.${name}`));
  if (missing.length > 0) {
    const message = `${file} is from another build of Devam, and has no place for ${missing.join(', ')}. It was left untouched. Open it with that build.`;
    throw new DevamError('version', message);
  }
}
