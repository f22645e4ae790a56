import fs from 'node:fs';
import { records, type Kind } from '../model/records';
import { put } from './change';
import type { Entry } from './journal-entry';
import { snapshotFile, type Place } from './place';
import { advance } from './replay';
import { kinds } from './schema';
import { emptyImage, formatOf, type Image } from './snapshot';
import { loadEngine, Tables } from './tables';

/** The last resort: the valid records that a damaged snapshot still yields, then the commits in `entries`. */
export async function salvage(place: Place, format: number, entries: Entry[]): Promise<Image | undefined> {
  const image = await emptyImage(place.dist, format);
  const wreck = await openWreck(place, format);
  if (wreck) {
    image.savedAt = Math.round(fs.statSync(snapshotFile(place.directory)).mtimeMs);
    for (const kind of kinds) {
      for (const row of readableRows(wreck, kind)) {
        const record = records[kind].safeParse(row).data;
        if (record) image.tables.apply([put(kind, record)]);
      }
    }
    wreck.close();
  }
  for (const entry of entries) if (entry.format === format) advance(image, entry);

  if (kinds.some((kind) => image.tables.number(`SELECT count(*) FROM "${kind}"`) > 0)) return image;
  image.tables.close();
  return undefined;
}

async function openWreck({ directory, dist }: Place, format: number): Promise<Tables | undefined> {
  const { Database } = await loadEngine(dist);
  try {
    const bytes = fs.readFileSync(snapshotFile(directory));
    if (formatOf(bytes) !== format) return undefined;
    const database = new Database(bytes);
    // With this, SQLite reads a file that is shorter than its header says.
    database.run('PRAGMA writable_schema = ON');
    return new Tables(database);
  } catch {
    // Not even the list of tables can be read.
    return undefined;
  }
}

/** Reads row by row, stepping over what cannot be read in strides that grow, so that a lost half ends quickly. */
function* readableRows(wreck: Tables, kind: Kind): Generator {
  let failures = 0;
  for (let after = 0; after < 2 ** 32;) {
    try {
      const sql = `SELECT inserted FROM "${kind}" WHERE inserted > ? ORDER BY inserted LIMIT 1`;
      const next = wreck.number(sql, [after]);
      if (Number.isNaN(next)) return;
      after = Math.max(after, next - 1);
      yield* wreck.select(kind, 'WHERE inserted = ?', [next]);
      failures = 0;
    } catch {
      failures += 1;
    }
    after += Math.ceil(1.1 ** failures);
  }
}
