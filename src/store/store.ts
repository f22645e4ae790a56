import fs from 'node:fs';
import pLimit from 'p-limit';
import { msg } from '../i18n/phrase';
import { DevamError, messageOf, parse } from '../model/errors';
import { records, type Kind, type RecordOf } from '../model/records';
import { Id } from '../model/values';
import { Listeners } from '../platform/listeners';
import { startGeneration } from './backups';
import { put, remove, type Change } from './change';
import { Journal } from './journal';
import { load, type Loaded } from './load';
import { holdsStore, snapshotFile, type StoreLocation } from './location';
import { formatAfter, migrations as released } from './migrations';
import { Records } from './records';
import { indexTables } from './saved-index';
import { emptyImage, formatOfFile } from './snapshot';
import { SnapshotScheduler } from './snapshot-scheduler';
import { StoreIndex, type Indexer, type WordIndex } from './word-index';
import { runInWorker } from './worker';

/** Upgrading a snapshot of more than this would stall the host. */
const quickUpgradeBytes = 2 * 1024 * 1024;
/** Indexing more tasks than this is left to the worker, which does it without the host's time or memory. */
const mostIndexedHere = 1000;

/** One project's records: queried in sql.js, and made durable by a journal. Only the owner opens one. */
export class Store extends Records {
  static async create(location: StoreLocation): Promise<Store> {
    const image = await emptyImage(location.dist, formatAfter(released));
    try {
      if (holdsStore(location.directory)) {
        throw new DevamError(
          'conflict',
          msg`There is already a task store in ${location.directory}. Open it instead.`,
        );
      }
      startGeneration(location, image);
    } finally {
      image.tables.close();
    }
    return Store.open(location);
  }

  /** Throws `store-missing`, `store-damaged` or `version`, and then has replaced nothing. */
  static async open(location: StoreLocation, migrations = released): Promise<Store> {
    const file = snapshotFile(location.directory);
    const isOld = (formatOfFile(file) ?? Infinity) < formatAfter(migrations);
    if (isOld && migrations === released && fs.statSync(file).size > quickUpgradeBytes) {
      location.requireLock?.();
      // A failure changes nothing, and `load` meets it again and reports it.
      await runInWorker({ kind: 'upgrade', folders: location }).catch(() => undefined);
    }
    return new Store(location, await load(location, migrations), isOld);
  }

  /** Every commit, once it can be read. */
  readonly committed = new Listeners<readonly Change[]>();

  private readonly journal: Journal;
  private readonly snapshots: SnapshotScheduler;
  private readonly indexes = new Map<Indexer<unknown>, StoreIndex<unknown>>();
  private readonly indexing = pLimit(1);
  private closing: Promise<void> | undefined;
  private unusable: DevamError | undefined;

  private constructor(
    private readonly location: StoreLocation,
    private readonly loaded: Loaded,
    /** It was in an older format until it was opened just now. */
    readonly wasUpgraded: boolean,
  ) {
    super(() => {
      if (this.unusable) throw this.unusable;
      return loaded.image.tables;
    });
    const { format, sequence } = loaded.image;
    this.journal = new Journal(location.directory, format, sequence, loaded.end);
    this.snapshots = new SnapshotScheduler(location, this.journal, loaded);
    if (indexTables(this.tables()).length === 0 && this.count('task') > mostIndexedHere)
      this.snapshots.soon();
  }

  /** Why it can no longer be read: its snapshot has turned out to be damaged. */
  get fault(): DevamError | undefined {
    return this.loaded.image.tables.file?.fault;
  }

  /** A large snapshot is checked only where it is read. This checks the rest, and throws the `fault` that it finds. */
  async verify(): Promise<void> {
    await this.tables().file?.verify();
  }

  /** All of the changes are on the disk when this returns, and none when it throws `bad-input` or `store-write`. */
  commit(changes: readonly Change[]): void {
    const tables = this.tables();
    if (this.fault) throw this.fault;
    if (changes.length === 0) return;
    const checked = changes.map(check);
    this.location.requireLock?.();
    this.journal.append(checked);
    try {
      tables.apply(checked);
    } catch (cause) {
      // Only a lack of memory or a damaged page gets here. Half a commit would give wrong answers, so reads are refused.
      const message = msg`A change was saved in ${this.location.directory} but could not be loaded (${messageOf(cause)}). Restart Devam.`;
      throw (this.unusable = new DevamError('internal', message, { cause }));
    }
    this.snapshots.changed(checked);
    this.committed.emit(checked);
  }

  /** An index that has caught up with every commit so far. */
  index<Card>(indexer: Indexer<Card>): Promise<WordIndex<Card>> {
    const current = () => {
      const known = this.indexes.get(indexer) as StoreIndex<Card> | undefined;
      const index = known?.origin === this.tables() ? known : new StoreIndex(indexer, this, this.tables);
      this.indexes.set(indexer, index);
      return index;
    };
    return this.indexing(async () => {
      if ((await current().behind()).length > mostIndexedHere) await this.snapshot();
      const index = current();
      await index.catchUp();
      return index;
    });
  }

  /**
   * Brings the `.sqlite` file up to date now, on another thread. That also takes any deleted task off the disk. A failure
   * is logged, and loses nothing.
   */
  snapshot(): Promise<void> {
    return this.closing ?? this.snapshots.snapshot();
  }

  close(): Promise<void> {
    this.unusable = new DevamError('internal', msg`The task store in ${this.location.directory} is closed.`);
    return (this.closing ??= this.snapshots.close().finally(() => {
      this.journal.close();
      this.loaded.image.tables.close();
    }));
  }
}

function check(change: Change): Change {
  const { kind } = change;
  if (!Object.hasOwn(records, kind)) throw new DevamError('bad-input', `A store holds no "${kind}" records.`);
  return change.type === 'put'
    ? put(kind, parse<RecordOf<Kind>>(records[kind], change.record, `The ${kind}`))
    : remove(kind, parse(Id, change.id, `The id of the ${kind} to remove`));
}
