import fs from 'node:fs';
import pLimit from 'p-limit';
import { msg } from '../i18n/phrase';
import { DevamError } from '../model/errors';
import { cannotWrite, writeDurably } from '../platform/write-file';
import type { Change } from './change';
import { encodeEntry } from './journal-entry';
import { fileAt, type Position } from './location';

/** The file that commits are appended to. */
export interface JournalEnd {
  start: Position;
  /** The length of the acknowledged commits, in bytes. */
  length: number;
  /** Whether a write that was never acknowledged follows them. */
  torn: boolean;
}

/**
 * On macOS, Node's sync empties the drive's whole cache, which takes tens of milliseconds. So there a commit waits only
 * until the drive has it (`O_DSYNC`), and the cache is emptied straight afterwards, off the host's thread.
 */
const flushesSlowly = process.platform === 'darwin';

/** Appends commits. It touches nothing until the first one, so a store in a read-only folder can be read. */
export class Journal {
  private descriptor: number | undefined;
  private readonly flushes = pLimit(1);

  constructor(
    private readonly directory: string,
    private readonly format: number,
    private sequence: number,
    public end: JournalEnd,
  ) {}

  /** When this returns the commit is on the disk. When it throws, it is not. */
  append(changes: readonly Change[]): void {
    const line = encodeEntry({ format: this.format, sequence: this.sequence + 1, at: Date.now(), changes });
    try {
      this.write(this.openForAppend(), line);
    } catch (error) {
      throw cannotWrite(this.file, error);
    }
    this.sequence += 1;
    this.end.length += line.length;
  }

  /** Sends later commits to a new file, and returns the position that the files before it reach. */
  seal(): Position {
    if (this.end.length === 0) return this.end.start;
    const start = { generation: this.end.start.generation, sequence: this.sequence };
    this.openForAppend();
    writeDurably(fileAt(this.directory, 'journal', start), '');
    this.close();
    this.end = { start, length: 0, torn: false };
    return start;
  }

  /** Some of the current file, even if that was deleted while open. */
  read(start: number, length: number): Buffer {
    const bytes = Buffer.alloc(length);
    const descriptor = this.descriptor ?? fs.openSync(this.file, 'r');
    try {
      if (fs.readSync(descriptor, bytes, 0, length, start) === length) return bytes;
      throw changedElsewhere();
    } finally {
      if (descriptor !== this.descriptor) fs.closeSync(descriptor);
    }
  }

  close(): void {
    if (this.descriptor !== undefined) fs.closeSync(this.descriptor);
    this.descriptor = undefined;
  }

  private get file(): string {
    return fileAt(this.directory, 'journal', this.end.start);
  }

  private openForAppend(): number {
    this.descriptor ??= fs.openSync(
      this.file,
      fs.constants.O_RDWR | (flushesSlowly ? fs.constants.O_DSYNC : 0),
    );
    if (this.end.torn) this.trim(this.descriptor);
    const { nlink, size } = fs.fstatSync(this.descriptor);
    if (nlink === 0 || size !== this.end.length) throw changedElsewhere();
    return this.descriptor;
  }

  private write(descriptor: number, line: Buffer): void {
    try {
      for (let done = 0; done < line.length;) {
        done += fs.writeSync(descriptor, line, done, line.length - done, this.end.length + done);
      }
      if (flushesSlowly) this.flushSoon();
      else fs.fdatasyncSync(descriptor);
    } catch (error) {
      this.end.torn = true;
      this.trim(descriptor);
      throw error;
    }
  }

  /** One flush runs and one waits, however many commits come. Its own handle outlives `close`. */
  private flushSoon(): void {
    if (this.flushes.pendingCount > 0) return;
    const flush = async () => {
      const handle = await fs.promises.open(this.file, 'r');
      await handle.datasync().finally(() => handle.close());
    };
    // The commit has reached the drive either way, and a failing drive fails the next one.
    this.flushes(flush).catch(() => undefined);
  }

  private trim(descriptor: number): void {
    if (fs.fstatSync(descriptor).size > this.end.length) {
      fs.ftruncateSync(descriptor, this.end.length);
      fs.fdatasyncSync(descriptor);
    }
    this.end.torn = false;
  }
}

function changedElsewhere(): DevamError {
  const text = msg`Another program has removed or changed it. Restart Devam to recover the store.`;
  return new DevamError('store-write', text);
}
