import fs from 'node:fs';
import path from 'node:path';
import { msg, type Phrase } from '../i18n/phrase';
import { hasCode } from '../model/errors';
import { records, type Kind } from '../model/records';
import { cannotWrite } from '../platform/write-file';
import { startGeneration } from './backups';
import { put } from './change';
import { decodeEntries, restOf, validEntries, type Entry } from './journal-entry';
import { advance } from './load';
import { filesIn, holdsStore, snapshotFile, tooNew, type Position, type StoreLocation } from './location';
import { formatAfter, migrations } from './migrations';
import { pageBytes } from './paged-file';
import { kinds } from './schema';
import { emptyImage, formatOf, readSnapshot, type StoreImage } from './snapshot';
import { loadEngine, Tables } from './tables';

interface Recovery {
  tasks: number;
  /** The time of the last change that it holds. */
  savedAt: number;
  /** A sentence for the person. */
  lacks: Phrase;
}

interface Rebuilt {
  image: StoreImage;
  lacks: Phrase;
}

const format = formatAfter(migrations);

/** What `recover` would bring back, or `undefined` when there is nothing. It writes nothing. */
export async function bestRecovery(location: StoreLocation): Promise<Recovery | undefined> {
  const rebuilt = await rebuild(location);
  if (!rebuilt) return undefined;
  const { tables, savedAt } = rebuilt.image;
  const tasks = tables.number('SELECT count(*) FROM task');
  tables.close();
  return { tasks, savedAt, lacks: rebuilt.lacks };
}

/**
 * Replaces a store that is not open with its best recovery, or with an empty one. The files that were there are
 * kept in the folder `setAside`. A store from a newer version is refused.
 */
export async function recover(location: StoreLocation): Promise<{ setAside?: string }> {
  const image = (await rebuild(location))?.image ?? (await emptyImage(location.dist, format));
  try {
    const setAside = holdsStore(location.directory) ? keepAside(location.directory) : undefined;
    startGeneration(location, image);
    location.log.info(`Recovered the store in ${location.directory}.`);
    return setAside ? { setAside } : {};
  } finally {
    image.tables.close();
  }
}

/** The most recent state that the store's snapshot or any backup reaches with the journals. */
async function rebuild(location: StoreLocation): Promise<Rebuilt | undefined> {
  let best = await rebuildFrom(location, snapshotFile(location.directory));
  for (const backup of filesIn(location.backups, 'backup').reverse()) {
    if (best && !isAfter(backup, best.image)) break;
    const better = await rebuildFrom(location, backup.file);
    if (!better) continue;
    best?.image.tables.close();
    best = better;
  }
  if (best) return best;

  const newest = [...filesIn(location.backups, 'journal'), ...filesIn(location.directory, 'journal')].at(-1);
  const image = await salvage(
    location,
    newest ? [...entriesOf(location, newest.generation, format).values()] : [],
  );
  const lacks = msg`No whole copy is left, so it holds only the records that could still be read. Tasks may be missing, or lack some of their history.`;
  return image && { image, lacks };
}

/** Stops at the first commit that no journal has, since later ones may refer to what it made. */
async function rebuildFrom(location: StoreLocation, file: string): Promise<Rebuilt | undefined> {
  let image: StoreImage;
  try {
    image = await readSnapshot(location.dist, file, format);
  } catch (error) {
    if (hasCode(error, 'store-damaged')) return undefined;
    throw error;
  }
  let entries;
  try {
    entries = entriesOf(location, image.generation, image.format);
    for (let entry; (entry = entries.get(image.sequence + 1));) advance(image, entry);
  } catch (error) {
    image.tables.close();
    throw error;
  }

  const lost = ([...entries.keys()].at(-1) ?? 0) - image.sequence;
  const when = new Date(image.savedAt).toLocaleString();
  if (lost > 0) return { image, lacks: msg`It lacks at least ${lost} changes made after ${when}.` };
  if (reachesTheEnd(location, image)) return { image, lacks: msg`It lacks nothing.` };
  return { image, lacks: msg`It lacks anything that was changed after ${when}.` };
}

/** A generation's commits by sequence, in order, from whichever copy of a journal has them intact. */
function entriesOf(
  { directory, backups }: StoreLocation,
  generation: number,
  newest: number,
): Map<number, Entry> {
  const entries = [backups, directory]
    .flatMap((folder) => filesIn(folder, 'journal', generation))
    .flatMap(({ file }) => {
      const valid = validEntries(readable(file) ?? Buffer.alloc(0));
      if (valid.some((entry) => entry.format > newest)) throw tooNew(file);
      return valid;
    })
    .sort((a, b) => a.sequence - b.sequence);
  return new Map(entries.map((entry) => [entry.sequence, entry]));
}

/** Whether the store's own last journal is valid, and ends where `image` does. */
function reachesTheEnd({ directory }: StoreLocation, image: StoreImage): boolean {
  const last = filesIn(directory, 'journal').at(-1);
  const bytes = last?.generation === image.generation && readable(last.file);
  if (!bytes) return false;
  const entries = [...decodeEntries(bytes)];
  const rest = restOf(bytes, entries.at(-1)?.length ?? 0);
  return rest !== 'damaged' && last.sequence + entries.length === image.sequence;
}

/** Keeps the damaged files in a subfolder. Hard links leave the originals in place, and work for unreadable files too. */
function keepAside(directory: string): string {
  const prefix = path.join(directory, `damaged-${new Date().toISOString().slice(0, 10)}-`);
  try {
    const aside = fs.mkdtempSync(prefix);
    const files = [snapshotFile(directory), ...filesIn(directory, 'journal').map(({ file }) => file)];
    for (const file of files.filter((candidate) => fs.existsSync(candidate))) {
      const kept = path.join(aside, path.basename(file));
      try {
        fs.linkSync(file, kept);
      } catch {
        fs.copyFileSync(file, kept);
      }
    }
    return aside;
  } catch (error) {
    throw cannotWrite(directory, error);
  }
}

function readable(file: string): Buffer | undefined {
  try {
    return fs.readFileSync(file);
  } catch {
    // Recovery goes on with the other files.
    return undefined;
  }
}

function isAfter(a: Position, b: Position): boolean {
  return (a.generation - b.generation || a.sequence - b.sequence) > 0;
}

/** The last resort: the valid records that a damaged snapshot still yields, then the commits in `entries`. */
async function salvage(location: StoreLocation, entries: Entry[]): Promise<StoreImage | undefined> {
  const image = await emptyImage(location.dist, format);
  const damaged = await openDamagedSnapshot(location);
  if (damaged) {
    image.savedAt = Math.round(fs.statSync(snapshotFile(location.directory)).mtimeMs);
    for (const kind of kinds) {
      for (const row of readableRows(damaged, kind)) {
        const record = records[kind].safeParse(row).data;
        if (record) image.tables.apply([put(kind, record)]);
      }
    }
    damaged.close();
  }
  for (const entry of entries) if (entry.format === format) advance(image, entry);

  if (kinds.some((kind) => image.tables.number(`SELECT count(*) FROM "${kind}"`) > 0)) return image;
  image.tables.close();
  return undefined;
}

async function openDamagedSnapshot({ directory, dist }: StoreLocation): Promise<Tables | undefined> {
  const { Database } = await loadEngine(dist);
  try {
    const bytes = fs.readFileSync(snapshotFile(directory));
    if (formatOf(bytes) !== format) return undefined;
    // SQLite would fill a page that is cut short with zeros, and hand out rows that are partly blank.
    const database = new Database(bytes.subarray(0, bytes.length - (bytes.length % pageBytes)));
    // With this, SQLite reads a file that is shorter than its header says.
    database.run('PRAGMA writable_schema = ON');
    return new Tables(database);
  } catch {
    // Not even the list of tables can be read.
    return undefined;
  }
}

/** Reads row by row, skipping unreadable rows in growing strides, so that a large damaged region is passed quickly. */
function* readableRows(damaged: Tables, kind: Kind): Generator {
  let failures = 0;
  for (let after = 0; after < 2 ** 32;) {
    try {
      const sql = `SELECT inserted FROM "${kind}" WHERE inserted > ? ORDER BY inserted LIMIT 1`;
      const next = damaged.number(sql, [after]);
      if (Number.isNaN(next)) return;
      after = Math.max(after, next - 1);
      yield* damaged.select(kind, 'WHERE inserted = ?', [next]);
      failures = 0;
    } catch {
      failures += 1;
    }
    after += Math.floor(1.1 ** failures);
  }
}
