import fs from 'node:fs';
import { crc32 } from 'node:zlib';
import { msg } from '../i18n/phrase';
import { damaged, tooNew, unreadable, type Position } from './location';
import { completeSchema } from './schema';
import { loadEngine, Tables } from './tables';

/** A store in memory, at one position. `savedAt` is the time of its last commit. */
export interface StoreImage extends Position {
  tables: Tables;
  format: number;
  savedAt: number;
}

/** Two fields of SQLite's header are the application's own: `user_version` and `application_id`. */
const formatOffset = 60;
const checksumOffset = 68;
const headerBytes = 100;
const pieceBytes = 16 * 1024 * 1024;

export async function emptyImage(dist: string, format: number): Promise<StoreImage> {
  const tables = new Tables(new (await loadEngine(dist)).Database());
  completeSchema(tables);
  return { tables, format, generation: 0, sequence: 0, savedAt: Date.now() };
}

/** Loads a snapshot or a backup that is whole and in no later format than `newest`. */
export async function readSnapshot(dist: string, file: string, newest: number): Promise<StoreImage> {
  const reading = readSummed(file).catch((error: unknown) => {
    throw unreadable(file, error);
  });
  const [{ bytes, sum }, { Database }] = await Promise.all([reading, loadEngine(dist)]);
  const format = formatOf(bytes);
  if (format === undefined) throw damaged(msg`${file} is not a database.`);
  if (format > newest) throw tooNew(file);
  if (bytes.readUInt32BE(checksumOffset) !== sum) throw damaged(msg`${file} is cut short or altered.`);

  const tables = new Tables(new Database(bytes));
  const read = (field: string) => tables.number(`SELECT ${field} FROM position`);
  return {
    tables,
    format,
    generation: read('generation'),
    sequence: read('sequence'),
    savedAt: read('savedAt'),
  };
}

/** The contents of a snapshot of `image`, which cannot be used afterwards. */
export function snapshotBytes({ tables, format, generation, sequence, savedAt }: StoreImage): Buffer {
  tables.run(`PRAGMA user_version = ${format};
    CREATE TABLE IF NOT EXISTS position (generation INTEGER, sequence INTEGER, savedAt INTEGER);
    DELETE FROM position;
    INSERT INTO position VALUES (${generation}, ${sequence}, ${savedAt})`);
  const { buffer, byteOffset, length } = tables.export();
  const bytes = Buffer.from(buffer, byteOffset, length);
  bytes.writeUInt32BE(checksum(bytes), checksumOffset);
  return bytes;
}

export function formatOf(bytes: Buffer): number | undefined {
  const isDatabase = bytes.length >= headerBytes && bytes.toString('latin1', 0, 16) === 'SQLite format 3\0';
  return isDatabase ? bytes.readUInt32BE(formatOffset) : undefined;
}

/** Computes the checksum of each piece while the next is being read, so that a large store does not block the process. */
async function readSummed(file: string): Promise<{ bytes: Buffer; sum: number }> {
  const handle = await fs.promises.open(file);
  try {
    const bytes = Buffer.allocUnsafeSlow((await handle.stat()).size);
    const read = async (at: number) =>
      (await handle.read(bytes, at, Math.min(pieceBytes, bytes.length - at), at)).bytesRead;
    let [sum, end] = [0, 0];
    for (let length = await read(0); length > 0;) {
      const piece = bytes.subarray(end, (end += length));
      const next = read(end);
      sum = end === length ? checksum(piece) : crc32(piece, sum);
      length = await next;
    }
    return { bytes: bytes.subarray(0, end), sum };
  } finally {
    await handle.close();
  }
}

function checksum(bytes: Buffer): number {
  return crc32(bytes.subarray(checksumOffset + 4), crc32(bytes.subarray(0, checksumOffset)));
}
