import type { SqlValue } from 'sql.js';
import type { Kind, RecordOf } from '../model/records';
import { indexesOf } from './schema';
import { scalarCell } from './tables';

type Scalar = string | number | boolean;

type ScalarField<K extends Kind> = string &
  keyof {
    [F in keyof RecordOf<K> as NonNullable<RecordOf<K>[F]> extends Scalar ? F : never]: true;
  };

/** A value, any of several, a range (`from` is in it, `before` is not), or `null` for "has none". */
type Condition<Value> = Value | readonly Value[] | { from?: Value; before?: Value } | null;

/** Every condition must hold. One that is `undefined` is no condition. */
export type Where<K extends Kind> = {
  [F in ScalarField<K> & keyof RecordOf<K>]?: Condition<NonNullable<RecordOf<K>[F]>>;
};

export interface Options<K extends Kind> {
  /** `-` reverses. Ties, and the default, go by first insertion, in the same direction. */
  order?: `${'' | '-'}${ScalarField<K> | 'inserted'}`;
  /** Keeps only the last inserted of the records that share this field's value. */
  onePer?: ScalarField<K>;
  limit?: number;
  offset?: number;
}

type Conditions = Record<string, Condition<Scalar> | undefined>;

interface Sql {
  text: string;
  values: SqlValue[];
}

export function selection<K extends Kind>(kind: K, where: Where<K>, options: Options<K>): Sql {
  const { order = 'inserted', onePer, limit = -1, offset = 0 } = options;
  const [field, direction] = order.startsWith('-') ? [order.slice(1), 'DESC'] : [order, 'ASC'];
  // To save itself a sort, SQLite would read the whole table in order rather than use an index for a range.
  const inserted = hasIndexedRange(kind, where as Conditions) ? '+inserted' : 'inserted';
  const keys = field === 'inserted' ? [inserted] : [column(kind, field), 'inserted'];
  const { text: all, values } = filter(kind, where);
  const text = onePer
    ? `WHERE inserted IN (SELECT max(inserted) FROM "${kind}" ${all} GROUP BY +${column(kind, onePer)})`
    : all;
  return {
    text: `${text} ORDER BY ${keys.map((key) => `${key} ${direction}`).join(', ')} LIMIT +? OFFSET +?`,
    values: [...values, limit, offset],
  };
}

export function filter<K extends Kind>(kind: K, where: Where<K>): Sql {
  const conditions = Object.entries(where as Conditions).filter(([, condition]) => condition !== undefined);
  // SQLite cannot know that an id picks out fewer records than a state. A `+` keeps it off the other indexes.
  const narrow = conditions.filter(([field, value]) => isId(field) && value && isIndexed(kind, field));
  const besideAnId = (field: string) =>
    indexesOf[kind].some((index) => index.includes(field) && narrow.some(([id]) => index.includes(id)));
  const terms = conditions.flatMap(([field, condition]) => {
    const prefix = narrow.length === 0 || field === 'id' || besideAnId(field) ? '' : '+';
    return termsFor(prefix + column(kind, field), condition ?? null);
  });
  return {
    text: terms.length > 0 ? `WHERE ${terms.map(({ text }) => text).join(' AND ')}` : '',
    values: terms.flatMap(({ values }) => values),
  };
}

function termsFor(name: string, condition: Condition<Scalar>): Sql[] {
  const compare = (operator: string, value: Scalar | undefined) =>
    value === undefined ? [] : [{ text: `${name} ${operator} ?`, values: [scalarCell(value)] }];
  if (condition === null) return [{ text: `${name} IS NULL`, values: [] }];
  if (typeof condition !== 'object') return compare('=', condition);
  if (!isList(condition)) return [...compare('>=', condition.from), ...compare('<', condition.before)];

  // One JSON value carries a list of any length. A blob travels in it as `[hex]`.
  const cells = condition
    .map(scalarCell)
    .map((cell) => (typeof cell === 'object' ? [cell.toString('hex')] : cell));
  const list = `SELECT iif(type = 'array', unhex(value ->> 0), value) FROM json_each(?)`;
  return [{ text: `${name} IN (${list})`, values: [JSON.stringify(cells)] }];
}

function hasIndexedRange(kind: Kind, where: Conditions): boolean {
  return Object.entries(where).some(([field, value]) => {
    return value && typeof value === 'object' && !isList(value) && isIndexed(kind, field);
  });
}

/** With its table's name, as SQLite takes a lone quoted name that it does not know for a string. */
const column = (kind: Kind, field: string) => `"${kind}"."${field.replaceAll('"', '""')}"`;
const isId = (field: string) => field === 'id' || field.endsWith('Id');
const isIndexed = (kind: Kind, field: string) =>
  field === 'id' || indexesOf[kind].some(([first]) => first === field);
const isList = (condition: object): condition is readonly Scalar[] => Array.isArray(condition);
