import fs from 'node:fs';
import type { IPty } from 'node-pty';
import { hasCode } from '../../model/errors';

/** A pty takes only 1 to 4 KB at a time, so a long paste needs quick retries; a program that is not reading does not. */
const retryMs = { first: 1, longest: 50 };

/**
 * Writes to a pty in order, without blocking. node-pty's own writer sends each keystroke through the thread pool, which
 * slows its echo, and spins on a core for as long as the program is not reading.
 */
export class PtyWriter {
  private unwritten = Buffer.alloc(0);
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly pty: IPty) {}

  get isWriting(): boolean {
    return this.unwritten.length > 0;
  }

  write(data: string): void {
    if (!('fd' in this.pty) || typeof this.pty.fd !== 'number' || process.platform === 'win32') {
      this.pty.write(data);
      return;
    }
    this.unwritten = Buffer.concat([this.unwritten, Buffer.from(data)]);
    this.flush(this.pty.fd, retryMs.first);
  }

  close(): void {
    clearTimeout(this.timer);
  }

  private flush(descriptor: number, waitMs: number): void {
    clearTimeout(this.timer);
    try {
      while (this.unwritten.length > 0) {
        this.unwritten = this.unwritten.subarray(fs.writeSync(descriptor, this.unwritten));
        waitMs = retryMs.first;
      }
    } catch (error) {
      // Any other error means that the pty has closed, and its exit is about to be reported.
      if (!hasCode(error, 'EAGAIN')) return;
      this.timer = setTimeout(() => this.flush(descriptor, Math.min(waitMs * 2, retryMs.longest)), waitMs);
    }
  }
}
