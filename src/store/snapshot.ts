import fs from 'node:fs';
import { msg } from '../i18n/phrase';
import { damaged, tooNew, type Position } from './location';
import { checksumOffset, extendChecksum, headerBytes, PagedFile } from './paged-file';
import { completeSchema } from './schema';
import { loadEngine, Tables } from './tables';

/** A store at one position. `savedAt` is the time of its last commit. */
export interface StoreImage extends Position {
  tables: Tables;
  format: number;
  savedAt: number;
}

/** Where SQLite's header has `user_version`. */
const formatOffset = 60;

export async function emptyImage(dist: string, format: number): Promise<StoreImage> {
  const tables = new Tables(new (await loadEngine(dist)).Database());
  completeSchema(tables);
  return { tables, format, generation: 0, sequence: 0, savedAt: Date.now() };
}

/**
 * Opens a snapshot or a backup that is whole and in no later format than `newest`. It stays open until the tables are
 * closed. With `lazily`, a large one of that format is only checked as it is read.
 */
export async function readSnapshot(
  dist: string,
  file: string,
  newest: number,
  { lazily = false } = {},
): Promise<StoreImage> {
  const pages = new PagedFile(file);
  try {
    const format = formatOf(pages.header);
    if (format === undefined) throw damaged(msg`${file} is not a database.`);
    if (format > newest) throw tooNew(file);
    const [{ Database }] = await Promise.all([loadEngine(dist), pages.prepare()]);
    if (!lazily || format < newest) await pages.verify();

    const tables = new Tables(new Database(pages.asBytes()), pages);
    const read = (field: string) => tables.number(`SELECT ${field} FROM position`);
    return {
      tables,
      format,
      generation: read('generation'),
      sequence: read('sequence'),
      savedAt: read('savedAt'),
    };
  } catch (error) {
    pages.close();
    throw pages.fault ?? error;
  }
}

/** The contents of a snapshot of `image`, which this closes. */
export function snapshotBytes(image: StoreImage): Buffer {
  stamp(image);
  const { buffer, byteOffset, length } = image.tables.export();
  image.tables.close();
  const bytes = Buffer.from(buffer, byteOffset, length);
  bytes.writeUInt32BE(extendChecksum(0, bytes, 0), checksumOffset);
  return bytes;
}

/** Like `snapshotBytes`, but as a rule without holding them all in memory. `image` can only be closed afterwards. */
export function snapshotPieces(image: StoreImage): Uint8Array | Iterable<Uint8Array> {
  const { tables } = image;
  if (!tables.file || tables.isMostlyEmpty()) return snapshotBytes(image);
  stamp(image);
  tables.run('COMMIT');
  return tables.file.withChanges();
}

function stamp({ tables, format, generation, sequence, savedAt }: StoreImage): void {
  tables.run(`PRAGMA user_version = ${format};
    CREATE TABLE IF NOT EXISTS position (generation INTEGER, sequence INTEGER, savedAt INTEGER);
    DELETE FROM position;
    INSERT INTO position VALUES (${generation}, ${sequence}, ${savedAt})`);
}

export function formatOf(bytes: Buffer): number | undefined {
  const isDatabase = bytes.length >= headerBytes && bytes.toString('latin1', 0, 16) === 'SQLite format 3\0';
  return isDatabase ? bytes.readUInt32BE(formatOffset) : undefined;
}

/** By its header alone. */
export function formatOfFile(file: string): number | undefined {
  let descriptor;
  try {
    descriptor = fs.openSync(file, 'r');
    const header = Buffer.alloc(headerBytes);
    return formatOf(header.subarray(0, fs.readSync(descriptor, header)));
  } catch {
    // Whoever opens it reports why.
    return undefined;
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}
