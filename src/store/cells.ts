import type { SqlValue } from 'sql.js';

/** A column's declared type says how its field is kept, so a snapshot can be read without its schemas. */
export type ColumnType = 'TEXT' | 'NUMERIC' | 'BOOLEAN' | 'JSON TEXT';

export interface Column {
  name: string;
  type: ColumnType;
}

/** What sql.js would lose from text: all after a NUL, a lone surrogate, a leading byte order mark. */
const fragile = /\0|\p{Surrogate}|^\uFEFF/u;

export function toCell(type: ColumnType, value: unknown): SqlValue {
  if (value === undefined) return null;
  if (type === 'JSON TEXT') return JSON.stringify(value);
  return scalarCell(value as string | number | boolean);
}

/** A string that cannot be text is kept as a blob of UTF-16. */
export function scalarCell(value: string | number | boolean): string | number | Buffer {
  if (typeof value !== 'string') return Number(value);
  return fragile.test(value) ? Buffer.from(value, 'utf16le') : value;
}

export function fromCell(type: ColumnType, cell: NonNullable<SqlValue>): unknown {
  if (type === 'JSON TEXT') return JSON.parse(cell as string);
  if (type === 'BOOLEAN') return cell !== 0;
  return typeof cell === 'object' ? Buffer.from(cell).toString('utf16le') : cell;
}
