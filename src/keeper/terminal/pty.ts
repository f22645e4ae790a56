import type * as nodePty from 'node-pty';
import type { IPty } from 'node-pty';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import type { Command } from '../../agents/adapter';
import { msg } from '../../i18n/phrase';
import { DevamError, hasCode, messageOf } from '../../model/errors';
import type { Log } from '../../platform/log';

export type NodePty = typeof nodePty;

/** Loads the copy beside the keeper's program. It is native code, so it can fail where nothing else does. */
export function loadNodePty(runtime: string): NodePty {
  try {
    return createRequire(path.join(runtime, 'keeper.js'))('./node-pty') as NodePty;
  } catch (error) {
    throw new DevamError(
      'launch-failed',
      `Devam cannot open terminals, because node-pty did not load on ${process.platform}-${process.arch}. ` +
        `Your tasks are safe. Reinstall Devam, then try again. (${messageOf(error).split('\n')[0] ?? ''})`,
    );
  }
}

/**
 * The console host of Windows 10 strips the brackets from a paste, so node-pty's own is used. A policy may forbid starting
 * that one, since it lies under the person's home.
 */
export function spawnPty(
  library: NodePty,
  { file, args }: Command,
  options: nodePty.IPtyForkOptions,
  log: Log,
): IPty {
  try {
    if (process.platform === 'win32') return library.spawn(file, args, { ...options, useConptyDll: true });
  } catch (error) {
    log.warn(`The system's console host is used, as node-pty's did not start: ${messageOf(error)}`);
  }
  try {
    return library.spawn(file, args, options);
  } catch (cause) {
    throw new DevamError(
      'launch-failed',
      msg`No terminal could be opened for ${file} (${messageOf(cause)}).`,
      { cause },
    );
  }
}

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
