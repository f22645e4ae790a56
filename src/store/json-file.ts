import fs from 'node:fs';
import * as z from 'zod';
import { msg, type Text } from '../i18n/phrase';
import { DevamError, hasCode, parse, textOf } from '../model/errors';
import { renameSync, writeDurably } from '../platform/write-file';
import { tooNew } from './location';

interface JsonFormat<T> {
  /** Raised for a change that older versions would misread or lose something by. They refuse such a file. */
  version: number;
  /** Reads this version and every earlier one. `version` is not a field that it may use. */
  schema: z.ZodType<T>;
  /** The value when there is no file yet. */
  initial(): T;
}

type Stored<T> = { state: 'read'; value: T } | { state: 'absent' } | { state: 'damaged'; fault: Text };

const Versioned = z.object({ version: z.number().int().positive() });

/** A small, private, versioned JSON file with a backup copy. Anyone may open one; only the owner sets it. */
export class JsonFile<T extends object> {
  /** Writes nothing. Throws `version` for a newer file, and `store-damaged` when neither copy can be read. */
  static open<T extends object>(file: string, format: JsonFormat<T>): JsonFile<T> {
    const main = read(file, format);
    const best = main.state === 'read' ? main : read(backupOf(file), format);
    if (best.state === 'read') return new JsonFile(file, format, best.value, true, main.state === 'damaged');
    const failure = [main, best].find((copy) => copy.state === 'damaged');
    if (!failure) return new JsonFile(file, format, format.initial(), false, false);
    const message = msg`Neither ${file} nor its backup can be read. ${failure.fault} Nothing was changed. Repair one of them, or move both away to start afresh.`;
    throw new DevamError('store-damaged', message);
  }

  private constructor(
    private readonly file: string,
    private readonly format: JsonFormat<T>,
    private value: T,
    /** Whether the value is on the disk, and not just the initial one. */
    public saved: boolean,
    private damaged: boolean,
  ) {}

  get(): T {
    return structuredClone(this.value);
  }

  /** Durable when it returns. Both copies are written, so falling back never goes back in time. */
  set(next: T): void {
    const { version, schema } = this.format;
    const value = parse(schema, next, msg`What was to be saved in ${this.file}`);
    const text = `${JSON.stringify({ ...value, version }, undefined, 2)}\n`;
    writeDurably(backupOf(this.file), text);
    if (this.damaged) renameSync(this.file, `${this.file}.damaged-${Date.now()}`);
    this.damaged = false;
    writeDurably(this.file, text);
    this.value = value;
    this.saved = true;
  }
}

const backupOf = (file: string) => `${file}.backup`;

function read<T>(file: string, { version, schema }: JsonFormat<T>): Stored<T> {
  try {
    const raw: unknown = JSON.parse(fs.readFileSync(file, 'utf8'));
    if (parse(Versioned, raw, file).version > version) throw tooNew(file);
    const fields = Object.entries(raw as object).filter(([name]) => name !== 'version');
    return { state: 'read', value: parse(schema, Object.fromEntries(fields), file) };
  } catch (error) {
    if (hasCode(error, 'version')) throw error;
    if (hasCode(error, 'ENOENT')) return { state: 'absent' };
    // A syntax error quotes the text, which may hold a key.
    return { state: 'damaged', fault: error instanceof SyntaxError ? msg`It is not JSON.` : textOf(error) };
  }
}
