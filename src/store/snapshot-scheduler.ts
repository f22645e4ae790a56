import fs from 'node:fs/promises';
import pLimit from 'p-limit';
import { messageOf } from '../model/errors';
import { pacer } from '../platform/pacer';
import { rename, syncDirectory } from '../platform/write-file';
import { backUpJournal, backUpSealedJournals, hasBackup } from './backups';
import type { Change } from './change';
import type { Journal } from './journal';
import type { Loaded } from './load';
import { filesIn, nextSnapshotFile, snapshotFile, type Position, type StoreLocation } from './location';
import { readSnapshot } from './snapshot';
import { runInWorker } from './worker';

/** Opening replays the journal, and a snapshot rewrites the whole store. This much journal keeps both cheap. */
const journalBytes = 1024 * 1024;
/** During a burst, such as an import, a snapshot would be stale at once. It waits for a lull, up to this much journal. */
const burstBytes = 32 * 1024 * 1024;
const lullMs = 1000;
/** Long enough to batch a turn's commits. It is the most that is lost if the store's folder is wiped after a crash. */
const backupDelayMs = 3000;
/** A quiet store never fills its journal, and its `.sqlite` file should still be worth reading. */
const snapshotDelayMs = 10 * 60_000;
/** An editor gives a closing extension a few seconds. A larger store leaves its journal for next time. */
const snapshotAtCloseBytes = 16 * 1024 * 1024;

/** Gives an open store its snapshots and backups. A failure is logged: the journal has everything. */
export class SnapshotScheduler {
  private backupTimer: NodeJS.Timeout | undefined;
  private snapshotTimer: NodeJS.Timeout | undefined;
  private writing: Promise<void> | undefined;
  private waiting: Promise<void> | undefined;
  /** The journal is not sealed in the middle of its backup. */
  private readonly usingJournal = pLimit(1);
  /** How much of the current journal is known to be in its backup. */
  private backedUp = 0;
  /** While a snapshot is written, the commits that it will lack. */
  private later: (readonly Change[])[] | undefined;
  /** The position of a snapshot that is in use, but not yet under its proper name. */
  private uninstalled: Position | undefined;

  constructor(
    private readonly location: StoreLocation,
    private readonly journal: Journal,
    private readonly loaded: Loaded,
  ) {
    const { image, snapshot } = loaded;
    if (image.tables.lostTask || !hasBackup(location.backups, { ...image, sequence: snapshot.sequence }))
      this.soon();
    else if (image.sequence > snapshot.sequence) this.schedule(snapshotDelayMs);
  }

  soon(): void {
    clearTimeout(this.snapshotTimer);
    this.snapshotTimer = undefined;
    this.schedule(backupDelayMs);
  }

  changed(changes: readonly Change[]): void {
    this.later?.push(changes);
    this.schedule(snapshotDelayMs);
    const { length } = this.journal.end;
    if (length < journalBytes || this.writing) return;
    clearTimeout(this.snapshotTimer);
    if (length >= burstBytes) void this.snapshot();
    else this.snapshotTimer = setTimeout(() => void this.snapshot(), lullMs).unref();
  }

  /** Resolves when a snapshot holds every commit so far, or the attempt has failed. Those who ask during one share the next. */
  snapshot(): Promise<void> {
    if (this.writing) {
      return (this.waiting ??= this.writing.then(() => {
        this.waiting = undefined;
        return this.snapshot();
      }));
    }
    clearTimeout(this.snapshotTimer);
    this.snapshotTimer = undefined;
    return (this.writing = this.write()
      .catch((error: unknown) => this.warn('snapshot', error))
      .finally(() => (this.writing = this.later = undefined)));
  }

  async close(): Promise<void> {
    clearTimeout(this.snapshotTimer);
    await (this.backupTimer ? this.backUp() : this.usingJournal(() => undefined));
    await (this.waiting ?? this.writing);
    if (this.snapshotTimer && this.loaded.snapshot.size <= snapshotAtCloseBytes) await this.snapshot();
  }

  private schedule(snapshotInMs: number): void {
    this.backupTimer ??= setTimeout(() => void this.backUp(), backupDelayMs).unref();
    this.snapshotTimer ??= setTimeout(() => void this.snapshot(), snapshotInMs).unref();
  }

  private async write(): Promise<void> {
    this.location.requireLock?.();
    await this.install();
    const later: (readonly Change[])[] = [];
    const sealed = await this.usingJournal(() => {
      const position = this.journal.seal();
      [this.later, this.backedUp] = [later, 0];
      return position;
    });
    const { format } = this.loaded.image;
    const warning = await runInWorker({ kind: 'snapshot', folders: this.location, format, sealed });
    if (warning) this.warn('backup', warning);
    await this.moveToNext(later);
    this.uninstalled = sealed;
    await this.install();
  }

  /** Goes on from the new snapshot, which frees the memory of every page that was changed before it. */
  private async moveToNext(later: (readonly Change[])[]): Promise<void> {
    const { dist, directory } = this.location;
    const { image, snapshot } = this.loaded;
    snapshot.size = (await fs.stat(nextSnapshotFile(directory))).size;
    const { tables } = await readSnapshot(dist, nextSnapshotFile(directory), image.format);
    let unused = tables;
    try {
      const pause = pacer();
      // Commits that are made during a pause lengthen the list. None can come between its end and the move.
      for (const changes of later) {
        tables.apply(changes);
        await pause();
      }
      [unused, image.tables] = [image.tables, tables];
    } finally {
      unused.close();
    }
  }

  /** Only now is the old snapshot closed, and Windows lets no file replace one that is open. */
  private async install(): Promise<void> {
    const { uninstalled: position } = this;
    if (!position) return;
    const { directory, requireLock } = this.location;
    requireLock?.();
    await rename(nextSnapshotFile(directory), snapshotFile(directory));
    this.uninstalled = undefined;
    await syncDirectory(directory);
    for (const { file, generation, sequence } of filesIn(directory, 'journal')) {
      if (generation !== position.generation || sequence < position.sequence)
        await fs.rm(file, { force: true });
    }
  }

  private backUp(): Promise<void> {
    clearTimeout(this.backupTimer);
    this.backupTimer = undefined;
    return this.usingJournal(async () => {
      const { location, journal } = this;
      location.requireLock?.();
      // A running worker copies the sealed journals itself.
      if (!this.writing) backUpSealedJournals(location, journal.end.start);
      if (journal.end.length > 0)
        this.backedUp = await backUpJournal(location.backups, journal, this.backedUp);
    }).catch((error: unknown) => this.warn('backup', error));
  }

  private warn(what: string, error: unknown): void {
    this.location.log.warn(
      `A ${what} of the store in ${this.location.directory} failed. ${messageOf(error)}`,
    );
  }
}
