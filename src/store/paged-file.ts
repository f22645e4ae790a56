import fs from 'node:fs';
import { promisify } from 'node:util';
import { crc32 } from 'node:zlib';
import { msg } from '../i18n/phrase';
import type { DevamError } from '../model/errors';
import { damaged, unreadable } from './location';

/** SQLite's default, which no store changes. */
export const pageBytes = 4096;
/** SQLite leaves this field of its header, `application_id`, to us. It holds the CRC-32 of the rest of the file. */
export const checksumOffset = 68;
/** What is read and checked for the sake of one page. */
const blockBytes = 4 * pageBytes;
/** What is read or written at once of a whole file. */
const pieceBytes = 128 * blockBytes;

/**
 * A snapshot on the disk, which SQLite reads a page at a time, so that a store takes little memory however large it is.
 * The file is never written to: changed pages are kept in memory, over it.
 */
export class PagedFile {
  /** Reads the file through once, without blocking, to take its checksums. */
  static async open(file: string): Promise<PagedFile> {
    let descriptor: number | undefined;
    try {
      descriptor = fs.openSync(file, 'r');
      const { size } = fs.fstatSync(descriptor);
      return new PagedFile(file, descriptor, size, await runningSums(descriptor, size));
    } catch (error) {
      if (descriptor !== undefined) fs.closeSync(descriptor);
      throw unreadable(file, error);
    }
  }

  /** Set once the file has failed to give what it held when it was opened. What was read since then is worthless. */
  fault: DevamError | undefined;

  private readonly changed = new Map<number, Uint8Array>();
  private readonly block = { start: -1, bytes: Buffer.alloc(blockBytes) };
  private size: number;

  private constructor(
    private readonly file: string,
    private readonly descriptor: number,
    private readonly sizeOnDisk: number,
    /** For each block, the checksum of the file up to its end. */
    private readonly sums: number[],
  ) {
    this.size = sizeOnDisk;
  }

  header(): Buffer {
    return Buffer.from(this.page(0).subarray(0, this.size));
  }

  /** Whether the file has the checksum that its header states. */
  isIntact(): boolean {
    return this.header().readUInt32BE(checksumOffset) === this.sums.at(-1);
  }

  /**
   * What to give sql.js in place of a database's bytes. It has no interface for storage of one's own, but its file system
   * keeps whatever `slice` returns as the file's contents, then reads that with `subarray` and writes it with `set`.
   * It would copy the contents to shrink them, so a paged database must not be vacuumed.
   */
  asBytes(): Uint8Array {
    const contents = {
      length: Infinity,
      subarray: (start: number, end: number) => {
        const offset = start % pageBytes;
        if (offset + end - start <= pageBytes)
          return this.page(start - offset).subarray(offset, offset + end - start);
        this.fault ??= unreadable(this.file, new Error('sql.js asked for more than a page'));
        return new Uint8Array();
      },
      set: (page: Uint8Array, start: number) => {
        this.changed.set(start, new Uint8Array(page));
        this.size = Math.max(this.size, start + pageBytes);
      },
    };
    return { ...contents, length: this.size, slice: () => contents } as unknown as Uint8Array;
  }

  /** The file with its changes and a new checksum. Each piece takes the place of the one before it in memory. */
  withChanges(): Iterable<Buffer> {
    let [sum, start] = [0, 0];
    for (const piece of this.pieces())
      [sum, start] = [extendChecksum(sum, piece, start), start + piece.length];
    const header = this.header();
    header.writeUInt32BE(sum, checksumOffset);
    this.changed.set(0, header);
    return { [Symbol.iterator]: () => this.pieces() };
  }

  close(): void {
    this.changed.clear();
    fs.closeSync(this.descriptor);
  }

  private *pieces(): Generator<Buffer> {
    const buffer = Buffer.alloc(pieceBytes);
    for (let start = 0; start < this.size; start += pieceBytes) {
      const piece = buffer.subarray(0, this.size - start);
      for (let at = 0; at < piece.length; at += pageBytes) piece.set(this.page(start + at), at);
      if (this.fault) throw this.fault;
      yield piece;
    }
  }

  /** It never throws, as that would unwind SQLite's stack in the middle of its work. */
  private page(position: number): Uint8Array {
    const changed = this.changed.get(position);
    if (changed) return changed;
    const offset = position % blockBytes;
    if (this.block.start !== position - offset) this.readBlock(position - offset);
    return this.block.bytes.subarray(offset, offset + pageBytes);
  }

  private readBlock(start: number): void {
    const { bytes } = this.block;
    const length = Math.max(0, Math.min(blockBytes, this.sizeOnDisk - start));
    this.block.start = start;
    bytes.fill(0, length);
    if (length === 0) return;
    try {
      const read = bytes.subarray(0, fs.readSync(this.descriptor, bytes, 0, length, start));
      const index = start / blockBytes;
      if (extendChecksum(this.sums[index - 1] ?? 0, read, start) === this.sums[index]) return;
      this.fault ??= damaged(msg`${this.file} is cut short or altered.`);
    } catch (error) {
      this.fault ??= unreadable(this.file, error);
    }
    bytes.fill(0);
  }
}

/** The checksum of a snapshot up to the end of `bytes`, which lie at `start`, given the `sum` of what comes before them. */
export function extendChecksum(sum: number, bytes: Uint8Array, start: number): number {
  if (start > 0) return crc32(bytes, sum);
  return crc32(bytes.subarray(checksumOffset + 4), crc32(bytes.subarray(0, checksumOffset)));
}

const read = promisify(fs.read);

/** Sums each piece while the next is being read. */
async function runningSums(descriptor: number, size: number): Promise<number[]> {
  const length = Math.min(size, pieceBytes);
  const readAt = (start: number, buffer: Buffer) => read(descriptor, buffer, 0, length, start);
  const sums: number[] = [];
  let [reading, spare] = [
    readAt(0, Buffer.allocUnsafeSlow(length)),
    Buffer.allocUnsafeSlow(length) as Buffer,
  ];
  for (let start = 0; start < size; start += pieceBytes) {
    const { buffer, bytesRead } = await reading;
    [reading, spare] = [readAt(start + pieceBytes, spare), buffer];
    for (let at = 0; at < bytesRead; at += blockBytes) {
      const block = buffer.subarray(at, Math.min(at + blockBytes, bytesRead));
      sums.push(extendChecksum(sums.at(-1) ?? 0, block, start + at));
    }
  }
  await reading;
  return sums;
}
