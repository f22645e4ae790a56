import fs from 'node:fs';
import path from 'node:path';
import { msg, type Phrase } from '../i18n/phrase';
import { DevamError, hasCode, messageOf } from '../model/errors';
import type { Log } from '../platform/log';

/** Where one project's store lives. */
export interface StoreLocation {
  directory: string;
  backups: string;
  /** Holds `sql-wasm.wasm` and `snapshot.js`. */
  dist: string;
  log: Log;
  /** Throws if this process may no longer write here. */
  requireLock?: () => void;
}

export type StoreFolders = Pick<StoreLocation, 'directory' | 'backups' | 'dist'>;

/**
 * A point in a store's history. `sequence` counts commits. A recovery or an upgrade starts a new `generation`,
 * so that a journal is never replayed over a snapshot from another history.
 */
export interface Position {
  generation: number;
  sequence: number;
}

/** A backup holds the store at its position. A journal holds the commits that follow its position. */
export interface PositionedFile extends Position {
  file: string;
  size: number;
}

const extensions = { journal: 'log', backup: 'sqlite' };
type Sort = keyof typeof extensions;

export function snapshotFile(directory: string): string {
  return path.join(directory, 'store.sqlite');
}

/** Where the worker leaves a new snapshot, for the host to put in place. */
export function nextSnapshotFile(directory: string): string {
  return `${snapshotFile(directory)}.next`;
}

export function fileAt(folder: string, sort: Sort, { generation, sequence }: Position): string {
  return path.join(folder, `${sort}-${generation}-${sequence}.${extensions[sort]}`);
}

/** The journals or the backups in `folder`, oldest first. */
export function filesIn(folder: string, sort: Sort, generation?: number): PositionedFile[] {
  const pattern = new RegExp(`^${sort}-(${generation ?? '\\d+'})-(\\d+)\\.${extensions[sort]}$`);
  return namesIn(folder)
    .flatMap((name) => {
      const [match, file] = [pattern.exec(name), path.join(folder, name)];
      const stat = match && fs.statSync(file, { throwIfNoEntry: false });
      return stat ? { file, size: stat.size, generation: Number(match[1]), sequence: Number(match[2]) } : [];
    })
    .sort((a, b) => a.generation - b.generation || a.sequence - b.sequence);
}

function namesIn(folder: string): string[] {
  try {
    return fs.readdirSync(folder);
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return [];
    throw unreadable(folder, error);
  }
}

/** An empty journal alone is what an interrupted creation leaves, and is no store. */
export function holdsStore(directory: string): boolean {
  return fs.existsSync(snapshotFile(directory)) || filesIn(directory, 'journal').some(({ size }) => size > 0);
}

/** `fault` is a sentence that names the file. */
export function damaged(fault: Phrase, cause?: unknown): DevamError {
  const text = msg`The task store is damaged: ${fault} Nothing was changed. Recover it from its backups.`;
  return new DevamError('store-damaged', text, { cause });
}

export function unreadable(file: string, cause: unknown): DevamError {
  return damaged(msg`${file} cannot be read (${messageOf(cause)}).`, cause);
}

export function tooNew(file: string): DevamError {
  const text = msg`${file} was written by a newer version of Devam, and was left untouched. Update Devam.`;
  return new DevamError('version', text);
}
