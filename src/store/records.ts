import type { Kind, RecordOf } from '../model/records';
import { filter, selection, type Options, type Where } from './query';
import { scalarCell, type Tables } from './tables';

const pageSize = 200;

/** The reading side of a store. */
export class Records {
  /** `tables` is asked for at each read, as a store moves to new ones with each snapshot. */
  constructor(protected readonly tables: () => Tables) {}

  get<K extends Kind>(kind: K, id: string): RecordOf<K> | undefined {
    return this.tables().select(kind, 'WHERE id = ?', [scalarCell(id)])[0] as RecordOf<K> | undefined;
  }

  find<K extends Kind>(kind: K, where: Where<K> = {}, options: Options<K> = {}): RecordOf<K>[] {
    const { text, values } = selection(kind, where, options);
    return this.tables().select(kind, text, values) as RecordOf<K>[];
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
    return this.tables().select(kind, text, values, fields) as Pick<RecordOf<K>, Field>[];
  }

  /** Like `pick` of every record, a page at a time, for a caller that pauses between them. */
  *pages<K extends Kind, Field extends keyof RecordOf<K> & string>(
    kind: K,
    fields: readonly Field[],
  ): Generator<Pick<RecordOf<K>, Field>[]> {
    const last = this.tables().number(`SELECT max(inserted) FROM "${kind}"`);
    for (let after = 0; after < last; after += pageSize) {
      const clauses = 'WHERE inserted > ? AND inserted <= ?';
      yield this.tables().select(kind, clauses, [after, after + pageSize], fields) as Pick<
        RecordOf<K>,
        Field
      >[];
    }
  }

  count<K extends Kind>(kind: K, where: Where<K> = {}): number {
    const { text, values } = filter(kind, where);
    return this.tables().number(`SELECT count(*) FROM "${kind}" ${text}`, values);
  }

  /** The open tasks that have never been worked on. */
  tasksWithNoRun(): RecordOf<'task'>[] {
    const clauses = `WHERE status = 'open' AND NOT EXISTS (SELECT 1 FROM run WHERE taskId = task.id) ORDER BY +number`;
    return this.tables().select('task', clauses, []) as RecordOf<'task'>[];
  }
}
