import type { Kind, RecordOf } from '../../model/records';
import type { Where } from '../../store/query';
import type { Store } from '../../store/store';

type KindOfTask = { [K in Kind]: RecordOf<K> extends { taskId: string } ? K : never }[Kind];

/** Fewer records than this are read again in no time. */
const fewestKept = 100;
const mostTasksKept = 8;

/**
 * Makes a reader of some fields of all of a task's records of one kind, in no fixed order. The rows of the long tasks that
 * were read last are kept, and follow each commit, so that reading them again asks the store nothing. A row stays the same
 * object until its record changes, and must not be altered.
 */
export function taskRows<K extends KindOfTask, Field extends keyof RecordOf<K> & string>(
  kind: K,
  fields: readonly Field[],
) {
  type Row = Pick<RecordOf<K>, Field> & { id: string };
  const names = ['id', ...fields] as Field[];
  const stores = new WeakMap<Store, Map<string, Map<string, Row>>>();

  function keptOf(store: Store): Map<string, Map<string, Row>> {
    const known = stores.get(store);
    if (known) return known;
    const tasks = new Map<string, Map<string, Row>>();
    stores.set(store, tasks);
    store.committed.add((changes) => {
      for (const change of changes.filter((each) => each.kind === kind)) {
        const record = change.type === 'put' ? (change.record as RecordOf<K>) : undefined;
        const id = change.type === 'put' ? change.record.id : change.id;
        for (const [taskId, rows] of tasks) {
          if (record?.taskId !== taskId) rows.delete(id);
          else rows.set(id, Object.fromEntries(names.map((name) => [name, record[name]])) as Row);
        }
      }
    });
    return tasks;
  }

  return (store: Store, taskId: string): Row[] => {
    const tasks = keptOf(store);
    const read = () => store.pick(kind, names, { taskId } as Where<K>) as Row[];
    const rows = tasks.get(taskId) ?? new Map(read().map((row) => [row.id, row]));
    tasks.delete(taskId);
    if (rows.size >= fewestKept) tasks.set(taskId, rows);
    for (const oldest of [...tasks.keys()].slice(0, -mostTasksKept)) tasks.delete(oldest);
    return [...rows.values()];
  };
}
