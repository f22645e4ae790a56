import fs from 'node:fs';
import { crc32 } from 'node:zlib';
import { msg } from '../i18n/phrase';
import type { DevamError } from '../model/errors';
import { pacer } from '../platform/pacer';
import { damaged, unreadable } from './location';

/** SQLite's default, which no store changes. */
export const pageBytes = 4096;
/** Fields of SQLite's header. It leaves `application_id` to us, and that holds the CRC-32 of the rest of the database. */
export const checksumOffset = 68;
const pageCountOffset = 28;
export const headerBytes = 100;
/** What is read and checked for the sake of one page. */
const blockBytes = 4 * pageBytes;
/** What is written at once of a whole file. */
const pieceBytes = 128 * blockBytes;
/** A larger database is followed in its file by its blocks' checksums, so that it can be used before it is read through. */
const smallBytes = 8 * 1024 * 1024;

/**
 * A snapshot on the disk, which SQLite reads a page at a time, so that a store takes little memory however large it is.
 * No page is handed over unchecked. The file is never written to: changed pages are kept in memory, over it.
 */
export class PagedFile {
  /** As the file has it, unchecked. */
  readonly header: Buffer;
  /** Set once the file has failed to give what it should. What was read since then is worthless. */
  fault: DevamError | undefined;

  private readonly descriptor: number;
  private readonly sizeOnDisk: number;
  /** For each block, the checksum of the database up to its end. */
  private readonly sums: number[] = [];
  private readonly changed = new Map<number, Uint8Array>();
  private readonly block = { start: -1, bytes: Buffer.alloc(blockBytes) };
  private size: number;
  private verifying: Promise<void> | undefined;
  private closed = false;

  constructor(private readonly file: string) {
    let descriptor;
    try {
      this.descriptor = descriptor = fs.openSync(file, 'r');
      const { size } = fs.fstatSync(descriptor);
      this.header = this.read(Buffer.alloc(headerBytes), 0);
      const stated = size < headerBytes ? 0 : this.header.readUInt32BE(pageCountOffset) * pageBytes;
      const listsSums = size === stated + 4 * Math.ceil(stated / blockBytes);
      this.size = this.sizeOnDisk = listsSums ? stated : size;
      const list = this.read(Buffer.alloc(size - this.size), this.size);
      for (let at = 0; at < list.length; at += 4) this.sums.push(list.readUInt32BE(at));
    } catch (error) {
      if (descriptor !== undefined) fs.closeSync(descriptor);
      throw unreadable(file, error);
    }
  }

  /** Reads as much as it takes to know the checksum of each block. Throws if the file is not whole. */
  async prepare(): Promise<void> {
    if (this.sums.length === 0) await this.verify();
    if (this.sums.at(-1) !== this.header.readUInt32BE(checksumOffset)) throw this.altered();
  }

  /** Reads the file through, once, with pauses. Throws its fault, if it has one. */
  async verify(): Promise<void> {
    const readThrough = async () => {
      const pause = pacer();
      for (let start = 0; start < this.sizeOnDisk && !this.fault && !this.closed; start += blockBytes) {
        this.readBlock(start);
        await pause();
      }
    };
    await (this.verifying ??= readThrough());
    if (this.fault) throw this.fault;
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

  /** The file with its changes and new checksums. Each piece takes the place of the one before it in memory. */
  withChanges(): Iterable<Buffer> {
    const list = Buffer.alloc(4 * Math.ceil(this.size / blockBytes));
    let [sum, start] = [0, 0];
    for (const piece of this.pieces()) {
      for (let at = 0; at < piece.length; at += blockBytes, start += blockBytes) {
        sum = extendChecksum(sum, piece.subarray(at, at + blockBytes), start);
        list.writeUInt32BE(sum, (4 * start) / blockBytes);
      }
    }
    const first = Buffer.from(this.page(0));
    first.writeUInt32BE(sum, checksumOffset);
    this.changed.set(0, first);
    return { [Symbol.iterator]: () => this.pieces(this.size > smallBytes ? list : undefined) };
  }

  close(): void {
    this.closed = true;
    this.changed.clear();
    fs.closeSync(this.descriptor);
  }

  private *pieces(last?: Buffer): Generator<Buffer> {
    const buffer = Buffer.alloc(pieceBytes);
    for (let start = 0; start < this.size; start += pieceBytes) {
      const piece = buffer.subarray(0, this.size - start);
      for (let at = 0; at < piece.length; at += pageBytes) piece.set(this.page(start + at), at);
      if (this.fault) throw this.fault;
      yield piece;
    }
    if (last) yield last;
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
      const index = start / blockBytes;
      const sum = extendChecksum(
        this.sums[index - 1] ?? 0,
        this.read(bytes.subarray(0, length), start),
        start,
      );
      if (sum === (this.sums[index] ??= sum)) return;
      this.fault ??= this.altered();
    } catch (error) {
      this.fault ??= unreadable(this.file, error);
    }
    bytes.fill(0);
  }

  private read(into: Buffer, position: number): Buffer {
    return into.subarray(0, fs.readSync(this.descriptor, into, 0, into.length, position));
  }

  private altered(): DevamError {
    return damaged(msg`${this.file} is cut short or altered.`);
  }
}

/** The checksum of a snapshot up to the end of `bytes`, which lie at `start`, given the `sum` of what comes before them. */
export function extendChecksum(sum: number, bytes: Uint8Array, start: number): number {
  if (start > 0) return crc32(bytes, sum);
  return crc32(bytes.subarray(checksumOffset + 4), crc32(bytes.subarray(0, checksumOffset)));
}
