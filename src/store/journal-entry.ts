import { crc32 } from 'node:zlib';
import * as z from 'zod';
import type { Change } from './change';

/** One commit, as one line: its checksum and its length in hexadecimal, then this as JSON. */
export interface Entry {
  format: number;
  sequence: number;
  at: number;
  changes: readonly Change[];
}

/** The records are not checked again: they were when committed, perhaps against an older format's schemas. */
const StoredEntry = z.object({
  format: z.number(),
  sequence: z.number(),
  at: z.number(),
  changes: z.custom<Change[]>(Array.isArray),
});

const headerLength = 18;
const newline = 0x0a;
const sectorBytes = 512;

export function encodeEntry(entry: Entry): Buffer {
  const json = JSON.stringify(entry);
  const line = Buffer.allocUnsafe(headerLength + Buffer.byteLength(json) + 1);
  line[headerLength + line.write(json, headerLength)] = newline;
  line.write(header(line), 'latin1');
  return line;
}

/** The entries before the first fault, each with the bytes that the journal takes up to its end. */
export function* decodeEntries(bytes: Buffer): Generator<{ entry: Entry; length: number }> {
  for (let start = 0, end; (end = bytes.indexOf(newline, start) + 1) > 0; start = end) {
    const entry = decodeLine(bytes.subarray(start, end));
    if (!entry) return;
    yield { entry, length: end };
  }
}

/** What follows the last entry, which ends at `length`. `torn` is what a crash leaves of a write that was never acknowledged. */
export function restOf(bytes: Buffer, length: number): 'nothing' | 'torn' | 'damaged' {
  if (length === bytes.length) return 'nothing';
  return isTorn(bytes, length) ? 'torn' : 'damaged';
}

/** Every valid line, skipping damaged ones. */
export function validEntries(bytes: Buffer): Entry[] {
  const entries = [];
  for (let start = 0, end; (end = bytes.indexOf(newline, start) + 1) > 0; start = end) {
    const entry = decodeLine(bytes.subarray(start, end));
    if (entry) entries.push(entry);
  }
  return entries;
}

function decodeLine(line: Buffer): Entry | undefined {
  if (line.toString('latin1', 0, headerLength) !== header(line)) return undefined;
  try {
    return StoredEntry.parse(JSON.parse(line.toString('utf8', headerLength)));
  } catch {
    // The checksum matches, but the line is not an entry: treat it as damaged.
    return undefined;
  }
}

function header(line: Buffer): string {
  const hex = (value: number) => value.toString(16).padStart(8, '0');
  return `${hex(crc32(line.subarray(headerLength)))} ${hex(line.length)} `;
}

/** An interrupted append leaves one line at most: cut short, or with sectors that never reached the disk. */
function isTorn(bytes: Buffer, start: number): boolean {
  const tail = bytes.subarray(start);
  if (tail.subarray(0, -1).includes(newline)) return false;
  const stated = /^[0-9a-f]{8} ([0-9a-f]{8}) /.exec(tail.toString('latin1', 0, headerLength))?.[1];
  const length = stated === undefined ? undefined : parseInt(stated, 16);
  if (length !== undefined && tail.length > length) return false;
  if (hasBlankSector(bytes, start)) return true;
  return tail.at(-1) !== newline && tail.length < (length ?? headerLength);
}

function hasBlankSector(bytes: Buffer, start: number): boolean {
  for (let sector = start - (start % sectorBytes); sector < bytes.length; sector += sectorBytes) {
    if (bytes.subarray(Math.max(sector, start), sector + sectorBytes).every((byte) => byte === 0))
      return true;
  }
  return false;
}
