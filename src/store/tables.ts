import fs from 'node:fs';
import path from 'node:path';
import initSqlJs, { type Database, type SqlJsStatic, type SqlValue, type Statement } from 'sql.js';
import type { Change } from './change';
import type { PagedFile } from './paged-file';

/**
 * The journal is what makes a change safe, so SQLite keeps none of its own, and stays in one transaction:
 * ending one for each change would cost more than the change. What is deleted must not linger in free pages.
 */
const setUp = `PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA locking_mode = EXCLUSIVE;
  PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY; PRAGMA cache_size = -8000; BEGIN`;

/** A sql.js database of records. It reads the columns from the database itself, so it works for every format. */
export class Tables {
  /** For each task whose records `apply` has changed, by its id: a number that grows with each change. */
  readonly revisions = new Map<string, number>();
  /** Whether `apply` has removed a task. */
  lostTask = false;

  private readonly statements = new Map<string, Statement>();
  private readonly shapes = new Map<string, { columns: Column[]; upsert: string; upsertBytes: string }>();
  private readonly projections = new Map<string, { columns: Column[]; sql: string }>();
  private closed = false;

  /** `file` is where the database's pages are, unless they are all in memory. */
  constructor(
    private readonly database: Database,
    readonly file?: PagedFile,
  ) {
    this.run(setUp);
  }

  apply(changes: readonly Change[]): void {
    for (const change of changes) {
      for (const id of this.tasksOf(change)) this.revisions.set(id, (this.revisions.get(id) ?? 0) + 1);
      if (change.type === 'remove') {
        this.rows(`DELETE FROM "${change.kind}" WHERE id = ?`, [change.id]);
        this.lostTask ||= change.kind === 'task';
      } else {
        this.put(change.kind, change.record);
      }
    }
  }

  /** The records that `clauses` (`WHERE ...`) select, with only `fields` when those are given. */
  select(kind: string, clauses: string, values: SqlValue[], fields?: readonly string[]): unknown[] {
    const { columns, sql } = this.projection(kind, fields);
    return this.rows(sql + clauses, values).map((cells) => {
      const record: Record<string, unknown> = {};
      columns.forEach(({ name, type }, index) => {
        const cell = cells[index] ?? null;
        if (cell !== null) record[name] = fromCell(type, cell);
      });
      return record;
    });
  }

  rows(sql: string, values: SqlValue[] = []): SqlValue[][] {
    return this.checked(() => {
      const statement = this.statement(sql);
      try {
        statement.bind(values);
        const rows = [];
        while (statement.step()) rows.push(statement.get());
        return rows;
      } finally {
        statement.reset();
      }
    });
  }

  number(sql: string, values: SqlValue[] = []): number {
    return Number(this.rows(sql, values)[0]?.[0]);
  }

  /** Runs statements that may change the tables' shapes. */
  run(sql: string): void {
    this.shapes.clear();
    this.projections.clear();
    this.checked(() => this.database.run(sql));
  }

  columns(kind: string): Column[] {
    return this.shape(kind).columns;
  }

  /** Whether so much of the database is unused that it is worth copying to shrink it. */
  isMostlyEmpty(): boolean {
    return this.number('PRAGMA freelist_count') > this.number('PRAGMA page_count') / 4;
  }

  /** The database as a file, all in memory. */
  export(): Uint8Array {
    this.run('COMMIT');
    const bytes = this.checked(() => this.database.export());
    if (!this.isMostlyEmpty()) return bytes;
    const copy = new (this.database.constructor as SqlJsStatic['Database'])(bytes);
    try {
      return copy.run('VACUUM').export();
    } finally {
      copy.close();
    }
  }

  close(): void {
    if (this.closed) return;
    this.closed = true;
    this.database.close();
    this.file?.close();
  }

  /** A page that could not be read reaches SQLite as zeros, so the file's fault overrules whatever SQLite made of them. */
  private checked<T>(action: () => T): T {
    let result;
    try {
      result = action();
    } catch (error) {
      throw this.file?.fault ?? error;
    }
    if (this.file?.fault) throw this.file.fault;
    return result;
  }

  /** sql.js encodes a string letter by letter, so a long one goes in as bytes, unless the record has a real blob. */
  private put(kind: string, record: Record<string, unknown>): void {
    const { columns, upsert, upsertBytes } = this.shape(kind);
    const cells = columns.map(({ name, type }) => toCell(type, record[name]));
    const encode = (cell: SqlValue) =>
      typeof cell === 'string' && cell.length > 64 ? Buffer.from(cell) : cell;
    if (cells.some((cell) => cell instanceof Uint8Array)) this.rows(upsert, cells);
    else this.rows(upsertBytes, cells.map(encode));
  }

  /** The ids of the tasks that a record belongs to before and after a change. */
  private tasksOf(change: Change): string[] {
    const id = change.type === 'put' ? change.record.id : change.id;
    if (change.kind === 'task') return [id];
    if (!this.columns(change.kind).some(({ name }) => name === 'taskId')) return [];
    const before = this.rows(`SELECT taskId FROM "${change.kind}" WHERE id = ?`, [id])[0]?.[0];
    const after = change.type === 'put' && 'taskId' in change.record && change.record.taskId;
    return [before, after].filter((taskId) => typeof taskId === 'string');
  }

  private projection(kind: string, fields: readonly string[] | undefined) {
    const key = `${kind} ${fields?.join() ?? '*'}`;
    let projection = this.projections.get(key);
    if (!projection) {
      const columns = this.columns(kind).filter(({ name }) => fields?.includes(name) ?? true);
      const list = columns.map(({ name }) => `"${name}"`).join(', ') || 'NULL';
      this.projections.set(key, (projection = { columns, sql: `SELECT ${list} FROM "${kind}" ` }));
    }
    return projection;
  }

  private shape(kind: string) {
    let shape = this.shapes.get(kind);
    if (!shape) {
      const columns = this.rows('SELECT name, type FROM pragma_table_info(?) WHERE NOT pk', [kind]).map(
        ([name, type]) => ({ name: name as string, type: type as ColumnType }),
      );
      shape = {
        columns,
        upsert: upsert(kind, columns, '?'),
        upsertBytes: upsert(kind, columns, 'CAST(? AS TEXT)'),
      };
      this.shapes.set(kind, shape);
    }
    return shape;
  }

  /** Values are always bound, so this cache holds one statement for each query in the code. */
  private statement(sql: string): Statement {
    let statement = this.statements.get(sql);
    if (!statement) this.statements.set(sql, (statement = this.database.prepare(sql)));
    return statement;
  }
}

let engine: Promise<SqlJsStatic> | undefined;

export async function loadEngine(dist: string): Promise<SqlJsStatic> {
  engine ??= initSqlJs({
    wasmBinary: new Uint8Array(fs.readFileSync(path.join(dist, 'sql-wasm.wasm'))).buffer,
  });
  return engine;
}

/** Updates in place, so that a record keeps its `inserted` number. */
function upsert(kind: string, columns: Column[], text: string): string {
  const names = columns.map(({ name }) => `"${name}"`);
  const updates = names.filter((name) => name !== '"id"').map((name) => `${name} = excluded.${name}`);
  return `INSERT INTO "${kind}" (${names.join(', ')}) VALUES (${columns.map(({ type }) => (type.endsWith('TEXT') ? text : '?')).join(', ')})
    ON CONFLICT (id) DO UPDATE SET ${updates.join(', ')}`;
}

/** A column's declared type says how its field is kept, so a snapshot can be read without its schemas. */
export type ColumnType = 'TEXT' | 'NUMERIC' | 'BOOLEAN' | 'JSON TEXT';

export interface Column {
  name: string;
  type: ColumnType;
}

/** What sql.js would lose from text: all after a NUL, a lone surrogate, a leading byte order mark. */
const fragile = /\0|\p{Surrogate}|^\uFEFF/u;

function toCell(type: ColumnType, value: unknown): SqlValue {
  if (value === undefined) return null;
  if (type === 'JSON TEXT') return JSON.stringify(value);
  return scalarCell(value as string | number | boolean);
}

/** A string that cannot be text is kept as a blob of UTF-16. */
export function scalarCell(value: string | number | boolean): string | number | Buffer {
  if (typeof value !== 'string') return Number(value);
  return fragile.test(value) ? Buffer.from(value, 'utf16le') : value;
}

function fromCell(type: ColumnType, cell: NonNullable<SqlValue>): unknown {
  if (type === 'JSON TEXT') return JSON.parse(cell as string);
  if (type === 'BOOLEAN') return cell !== 0;
  return typeof cell === 'object' ? Buffer.from(cell).toString('utf16le') : cell;
}
