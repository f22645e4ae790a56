import { msg } from '../i18n/phrase';
import { DevamError, messageOf, parse } from '../model/errors';
import { records, type Kind, type RecordOf } from '../model/records';
import { Id } from '../model/values';
import { Listeners } from '../platform/listeners';
import { startGeneration } from './backups';
import { put, remove, type Change } from './change';
import { Journal } from './journal';
import { load, type Loaded } from './load';
import { holdsStore, type StoreLocation } from './location';
import { formatAfter, migrations as released } from './migrations';
import { filter, selection, type Options, type Where } from './query';
import { emptyImage } from './snapshot';
import { SnapshotScheduler } from './snapshot-scheduler';
import { scalarCell, type Tables } from './tables';

/** One project's records: queried in sql.js, and made durable by a journal. Only the owner opens one. */
export class Store {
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
    return new Store(location, await load(location, migrations));
  }

  /** Every commit, once it can be read. */
  readonly committed = new Listeners<readonly Change[]>();

  private readonly memory: Tables;
  private readonly journal: Journal;
  private readonly snapshots: SnapshotScheduler;
  private closing: Promise<void> | undefined;
  private unusable: DevamError | undefined;

  private constructor(
    private readonly location: StoreLocation,
    loaded: Loaded,
  ) {
    const { tables, format, sequence } = loaded.image;
    this.memory = tables;
    this.journal = new Journal(location.directory, format, sequence, loaded.end);
    this.snapshots = new SnapshotScheduler(location, this.journal, loaded);
  }

  /** All of the changes are on the disk when this returns, and none when it throws `bad-input` or `store-write`. */
  commit(changes: readonly Change[]): void {
    const { tables } = this;
    if (changes.length === 0) return;
    const checked = changes.map(check);
    this.location.requireLock?.();
    this.journal.append(checked);
    try {
      tables.apply(checked);
    } catch (cause) {
      // Only a lack of memory gets here. Half a commit would give wrong answers, so the store refuses further reads.
      const message = msg`A change was saved in ${this.location.directory} but could not be loaded (${messageOf(cause)}). Restart Devam.`;
      throw (this.unusable = new DevamError('internal', message, { cause }));
    }
    this.snapshots.changed();
    this.committed.emit(checked);
  }

  get<K extends Kind>(kind: K, id: string): RecordOf<K> | undefined {
    return this.tables.select(kind, 'WHERE id = ?', [scalarCell(id)])[0] as RecordOf<K> | undefined;
  }

  find<K extends Kind>(kind: K, where: Where<K> = {}, options: Options<K> = {}): RecordOf<K>[] {
    const { text, values } = selection(kind, where, options);
    return this.tables.select(kind, text, values) as RecordOf<K>[];
  }

  first<K extends Kind>(kind: K, where: Where<K> = {}, options: Options<K> = {}): RecordOf<K> | undefined {
    return this.find(kind, where, { ...options, limit: 1 })[0];
  }

  /** Like `find`, but loads only `fields`. */
  pick<K extends Kind, Field extends keyof RecordOf<K> & string>(
    kind: K,
    fields: readonly Field[],
    where: Where<K> = {},
    options: Options<K> = {},
  ): Pick<RecordOf<K>, Field>[] {
    const { text, values } = selection(kind, where, options);
    return this.tables.select(kind, text, values, fields) as Pick<RecordOf<K>, Field>[];
  }

  count<K extends Kind>(kind: K, where: Where<K> = {}): number {
    const { text, values } = filter(kind, where);
    return this.tables.number(`SELECT count(*) FROM "${kind}" ${text}`, values);
  }

  /** The open tasks that have never been worked on. */
  tasksWithNoRun(): RecordOf<'task'>[] {
    const clauses = `WHERE status = 'open' AND NOT EXISTS (SELECT 1 FROM run WHERE taskId = task.id) ORDER BY number`;
    return this.tables.select('task', clauses, []) as RecordOf<'task'>[];
  }

  /** Brings the `.sqlite` file up to date now, on another thread. A failure is logged, and loses nothing. */
  snapshot(): Promise<void> {
    return this.closing ?? this.snapshots.snapshot();
  }

  close(): Promise<void> {
    this.unusable = new DevamError('internal', msg`The task store in ${this.location.directory} is closed.`);
    return (this.closing ??= this.snapshots.close().finally(() => {
      this.journal.close();
      this.memory.close();
    }));
  }

  private get tables(): Tables {
    if (this.unusable) throw this.unusable;
    return this.memory;
  }
}

function check(change: Change): Change {
  const { kind } = change;
  if (!Object.hasOwn(records, kind)) throw new DevamError('bad-input', `A store holds no "${kind}" records.`);
  return change.type === 'put'
    ? put(kind, parse<RecordOf<Kind>>(records[kind], change.record, `The ${kind}`))
    : remove(kind, parse(Id, change.id, `The id of the ${kind} to remove`));
}
