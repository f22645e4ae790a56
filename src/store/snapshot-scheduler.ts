import { once } from 'node:events';
import path from 'node:path';
import { Worker } from 'node:worker_threads';
import { messageOf } from '../model/errors';
import { writeDurably } from '../platform/write-file';
import { backUpSealedJournals, hasBackup } from './backups';
import type { Journal } from './journal';
import type { Loaded } from './load';
import { fileAt, type StoreLocation } from './location';
import type { SnapshotRequest } from './next-snapshot';

/** Opening replays the journal, and a snapshot rewrites the whole store. This much journal keeps both cheap. */
const journalBytes = 1024 * 1024;
/** During a burst, such as an import, a snapshot would be stale at once. It waits for a lull, up to this much journal. */
const burstBytes = 64 * 1024 * 1024;
const lullMs = 1000;
/** Long enough to batch a turn's commits. It is the most that is lost if the store's folder is wiped after a crash. */
const backupDelayMs = 3000;
/** A quiet store never fills its journal, and its `.sqlite` file should still be worth reading. */
const snapshotDelayMs = 10 * 60_000;
/** An editor gives a closing extension a few seconds. A larger store leaves its journal for next time. */
const snapshotAtCloseBytes = 16 * 1024 * 1024;

/** Decides when an open store gets a snapshot or a backup. A failure is logged: the journal has everything. */
export class SnapshotScheduler {
  private backupTimer: NodeJS.Timeout | undefined;
  private snapshotTimer: NodeJS.Timeout | undefined;
  private writing: Promise<void> | undefined;

  constructor(
    private readonly location: StoreLocation,
    private readonly journal: Journal,
    private readonly loaded: Loaded,
  ) {
    const { image, snapshot } = loaded;
    if (!hasBackup(location.backups, { ...image, sequence: snapshot.sequence })) this.schedule(backupDelayMs);
    else if (image.sequence > snapshot.sequence) this.schedule(snapshotDelayMs);
  }

  changed(): void {
    this.schedule(snapshotDelayMs);
    const { length } = this.journal.end;
    if (length < journalBytes || this.writing) return;
    clearTimeout(this.snapshotTimer);
    if (length >= burstBytes) void this.snapshot();
    else this.snapshotTimer = setTimeout(() => void this.snapshot(), lullMs).unref();
  }

  /** Resolves when a snapshot holds every commit so far, or the attempt has failed. */
  async snapshot(): Promise<void> {
    while (this.writing) await this.writing;
    clearTimeout(this.snapshotTimer);
    this.snapshotTimer = undefined;
    this.writing = this.runWorker()
      .catch((error: unknown) => this.warn('snapshot', error))
      .finally(() => (this.writing = undefined));
    await this.writing;
  }

  async close(): Promise<void> {
    clearTimeout(this.snapshotTimer);
    if (this.backupTimer) this.backUp();
    while (this.writing) await this.writing;
    if (this.snapshotTimer && this.loaded.snapshot.size <= snapshotAtCloseBytes) await this.snapshot();
  }

  private schedule(snapshotInMs: number): void {
    this.backupTimer ??= setTimeout(() => this.backUp(), backupDelayMs).unref();
    this.snapshotTimer ??= setTimeout(() => void this.snapshot(), snapshotInMs).unref();
  }

  private async runWorker(): Promise<void> {
    const { directory, backups, dist, requireLock } = this.location;
    requireLock?.();
    const workerData: SnapshotRequest = {
      folders: { directory, backups, dist },
      format: this.loaded.image.format,
      sealed: this.journal.seal(),
    };
    await once(new Worker(path.join(dist, 'snapshot.js'), { workerData, execArgv: [] }), 'exit');
  }

  private backUp(): void {
    clearTimeout(this.backupTimer);
    this.backupTimer = undefined;
    const { start, length } = this.journal.end;
    try {
      this.location.requireLock?.();
      // A running worker copies the sealed journals itself.
      if (!this.writing) backUpSealedJournals(this.location, start);
      if (length > 0) writeDurably(fileAt(this.location.backups, 'journal', start), this.journal.contents());
    } catch (error) {
      this.warn('backup', error);
    }
  }

  private warn(what: string, error: unknown): void {
    this.location.log.warn(
      `A ${what} of the store in ${this.location.directory} failed. ${messageOf(error)}`,
    );
  }
}
