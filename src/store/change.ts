import type { Kind, RecordOf } from '../model/records';

/** One step of a commit. A `put` adds a record, or replaces the whole of the one with its id. */
export type Change =
  | { [K in Kind]: { type: 'put'; kind: K; record: RecordOf<K> } }[Kind]
  | { type: 'remove'; kind: Kind; id: string };

export function put<K extends Kind>(kind: K, record: RecordOf<K>): Change {
  return { type: 'put', kind, record } as Change;
}

/** Removes that one record, and none that refer to it. Removing what is not there does nothing. */
export function remove(kind: Kind, id: string): Change {
  return { type: 'remove', kind, id };
}
