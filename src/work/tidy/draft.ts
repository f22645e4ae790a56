import { records, type Kind, type RecordOf } from '../../model/records';
import type { Run } from '../../model/run';
import { put, remove, type Change } from '../../store/change';
import type { Where } from '../../store/query';
import { kinds } from '../../store/schema';
import type { Store } from '../../store/store';

/** The kinds whose records belong to one run. */
export type Part = { [K in Kind]: RecordOf<K> extends { runId: string } ? K : never }[Kind];
export const parts = kinds.filter((kind): kind is Part => 'runId' in records[kind].shape);

/** One commit in the making, in which a record may be amended more than once. Make and commit it with no `await` between. */
export class Draft {
  private readonly planned = new Map<string, Change>();

  constructor(readonly store: Store) {}

  get changes(): Change[] {
    return [...this.planned.values()];
  }

  amend<K extends Kind>(kind: K, record: RecordOf<K>, fields: Partial<RecordOf<K>> = {}): void {
    const key = `${kind} ${record.id}`;
    const earlier = this.planned.get(key);
    if (earlier?.type === 'remove') return;
    this.planned.set(key, put(kind, { ...record, ...earlier?.record, ...fields }));
  }

  remove(kind: Kind, id: string): void {
    this.planned.set(`${kind} ${id}`, remove(kind, id));
  }

  /** As the store has them, whatever this draft plans for them. */
  partsOf<K extends Part>(kind: K, { id, taskId }: Run): RecordOf<K>[] {
    const where = kind === 'session' ? { runId: id } : { runId: id, taskId };
    return this.store.find(kind, where as Where<K>);
  }

  /** Makes `part` one of the run `to`. */
  give(kind: Part, part: RecordOf<Part>, to: Pick<Run, 'id' | 'taskId'>): void {
    this.amend(kind, part, kind === 'session' ? { runId: to.id } : { runId: to.id, taskId: to.taskId });
  }
}
