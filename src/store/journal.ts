import fs from 'node:fs';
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

/** Appends commits. It touches nothing until the first one, so a store in a read-only folder can be read. */
export class Journal {
  private descriptor: number | undefined;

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

  /** The acknowledged part of the current file, even if that was deleted while open. */
  contents(): Buffer {
    if (this.descriptor === undefined) return fs.readFileSync(this.file).subarray(0, this.end.length);
    const bytes = Buffer.alloc(this.end.length);
    return bytes.subarray(0, fs.readSync(this.descriptor, bytes, 0, bytes.length, 0));
  }

  close(): void {
    if (this.descriptor !== undefined) fs.closeSync(this.descriptor);
    this.descriptor = undefined;
  }

  private get file(): string {
    return fileAt(this.directory, 'journal', this.end.start);
  }

  private openForAppend(): number {
    this.descriptor ??= fs.openSync(this.file, 'r+');
    if (this.end.torn) this.trim(this.descriptor);
    const { nlink, size } = fs.fstatSync(this.descriptor);
    if (nlink === 0 || size !== this.end.length) {
      throw new DevamError(
        'store-write',
        msg`Another program has removed or changed it. Restart Devam to recover the store.`,
      );
    }
    return this.descriptor;
  }

  private write(descriptor: number, line: Buffer): void {
    try {
      for (let done = 0; done < line.length;) {
        done += fs.writeSync(descriptor, line, done, line.length - done, this.end.length + done);
      }
      fs.fdatasyncSync(descriptor);
    } catch (error) {
      this.end.torn = true;
      this.trim(descriptor);
      throw error;
    }
  }

  private trim(descriptor: number): void {
    if (fs.fstatSync(descriptor).size > this.end.length) {
      fs.ftruncateSync(descriptor, this.end.length);
      fs.fdatasyncSync(descriptor);
    }
    this.end.torn = false;
  }
}
