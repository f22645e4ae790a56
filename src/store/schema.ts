import * as z from 'zod';
import { records, type Kind, type RecordOf } from '../model/records';
import { Id } from '../model/values';
import type { Column, ColumnType, Tables } from './tables';

type Field<K extends Kind> = keyof RecordOf<K> & string;

/** Each costs every write of its kind a little. `id` is always indexed. */
const indexes: { [K in Kind]?: (Field<K> | Field<K>[])[] } = {
  task: ['number', ['status', 'touchedAt'], 'touchedAt'],
  run: ['taskId'],
  session: ['runId', 'providerId'],
  message: ['runId', ['taskId', 'turnId'], ['state', 'runId']],
  turn: [
    ['runId', 'number'],
    ['taskId', 'startedAt'],
    ['state', 'runId'],
    ['unseen', 'runId'],
    'startedAt',
    'endedAt',
  ],
  file: ['turnId', 'runId', 'taskId', 'path'],
  approval: ['state', ['taskId', 'askedAt']],
  finding: ['taskId', 'state'],
  revert: ['taskId'],
  fact: ['taskId'],
};

/** Fields that few records have. Their indexes hold only those records, so they cost the others nothing. */
const rareFields: { [K in Kind]?: Field<K>[] } = {
  task: ['queued', 'from', 'startsAt'],
  run: ['checkDue', 'checkedFiles', 'resumesAt'],
  file: ['renamedFrom'],
};

export const kinds = Object.keys(records) as Kind[];

/** Adds whichever tables, columns and indexes the records need and `tables` lacks, and drops other indexes. */
export function completeSchema(tables: Tables): void {
  for (const kind of kinds) {
    tables.run(
      `CREATE TABLE IF NOT EXISTS "${kind}" (inserted INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE)`,
    );
    for (const { name, type } of missingColumns(tables, kind)) {
      tables.run(`ALTER TABLE "${kind}" ADD COLUMN "${name}" ${type}`);
    }
    const wanted = new Map(indexesOf[kind].map((fields) => [[kind, ...fields].join('_'), fields]));
    for (const [name] of tables.rows(`SELECT name FROM pragma_index_list(?) WHERE origin = 'c'`, [kind])) {
      if (!wanted.has(String(name))) tables.run(`DROP INDEX "${String(name)}"`);
    }
    for (const [name, fields] of wanted) {
      const only = rareFields[kind]?.some((field) => field === fields[0])
        ? `WHERE "${fields[0]}" IS NOT NULL`
        : '';
      tables.run(`CREATE INDEX IF NOT EXISTS "${name}" ON "${kind}" ("${fields.join('", "')}") ${only}`);
    }
  }
}

export function missingColumns(tables: Tables, kind: Kind): Column[] {
  const present = new Set(tables.columns(kind).map(({ name }) => name));
  return columnsOf(kind).filter(({ name }) => !present.has(name));
}

/** Each index as its fields, by kind. Every query looks here. */
export const indexesOf = Object.fromEntries(
  kinds.map((kind) => [
    kind,
    [...(indexes[kind] ?? []), ...(rareFields[kind] ?? [])].map((index) => [index].flat()),
  ]),
) as Record<Kind, string[][]>;

/** One column for each field. Short ones come first, as SQLite reaches a cell by walking past those before it. */
function columnsOf(kind: Kind): Column[] {
  return Object.entries<z.core.$ZodType>(records[kind].shape)
    .map(([name, field]) => {
      const schema = bare(field);
      const type = columnType(schema);
      const long = type === 'JSON TEXT' || (schema instanceof z.ZodString && schema !== Id);
      return { name, type, long };
    })
    .sort((a, b) => Number(a.long) - Number(b.long));
}

function bare(schema: z.core.$ZodType): z.core.$ZodType {
  return schema instanceof z.ZodOptional || schema instanceof z.ZodDefault ? bare(schema.unwrap()) : schema;
}

function columnType(schema: z.core.$ZodType): ColumnType {
  const { type } = schema._zod.def;
  if (type === 'string' || type === 'enum') return 'TEXT';
  if (type === 'number') return 'NUMERIC';
  return type === 'boolean' ? 'BOOLEAN' : 'JSON TEXT';
}
