import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { hasCode } from '../model/errors';
import { newId } from '../platform/ids';
import { makePrivateDirectory } from '../platform/paths';
import { isRunning, ownIdentity, ProcessIdentity } from '../platform/processes';

/** Keeps contents from being swept, for as long as this process runs or a folder that it names exists. */
export class Lease {
  /** A folder for copies that are to go when the lease ends. */
  readonly temporary: string;
  private readonly file: string;
  private started = false;
  private readonly folders = new Set<string>();

  constructor(contentsDirectory: string) {
    const id = newId();
    this.file = path.join(contentsDirectory, 'holds', id);
    this.temporary = path.join(contentsDirectory, 'temporary', id);
  }

  add(hashes: string[]): void {
    this.append(hashes.join('\n'));
  }

  /** Makes the lease outlive this process, until `folder` is removed. */
  tieTo(folder: string): void {
    if (!this.folders.has(folder)) this.append(JSON.stringify({ folder }));
    this.folders.add(folder);
  }

  /** Ends this process's part in the lease. */
  release(): void {
    if (this.started) this.append(JSON.stringify({ released: true }));
    this.started = false;
  }

  private append(lines: string): void {
    if (!this.started) makePrivateDirectory(path.dirname(this.file));
    const start = this.started ? '' : `${JSON.stringify({ process: ownIdentity() })}\n`;
    fs.appendFileSync(this.file, `${start}${lines}\n`, { mode: 0o600 });
    this.started = true;
  }
}

/** Every hash that a lease or a checkpoint cache names. Those that have ended are removed on the way. */
export async function leasedHashes(contentsDirectory: string): Promise<Set<string>> {
  const leased = new Set<string>();
  for (const [kind, lasts] of [
    ['holds', isLeaseActive],
    ['caches', isCacheActive],
  ] as const) {
    const folder = path.join(contentsDirectory, kind);
    for (const name of fs.existsSync(folder) ? await fs.promises.readdir(folder) : []) {
      const file = path.join(folder, name);
      try {
        const text = await fs.promises.readFile(file, 'utf8');
        const age = Date.now() - fs.statSync(file).mtimeMs;
        if (lasts(parseLease(text), age))
          for (const [hash] of text.matchAll(/\b[0-9a-f]{40}\b/g)) leased.add(hash);
        else await fs.promises.rm(file, { force: true });
      } catch (error) {
        if (!hasCode(error, 'ENOENT')) throw error;
      }
    }
  }
  return leased;
}

/** Removes the temporary copies of keepers that died. */
export function removeAbandonedCopies(contentsDirectory: string): void {
  const folder = path.join(contentsDirectory, 'temporary');
  for (const id of fs.existsSync(folder) ? fs.readdirSync(folder) : []) {
    const lease = path.join(contentsDirectory, 'holds', id);
    if (fs.existsSync(lease) && isLeaseActive(parseLease(fs.readFileSync(lease, 'utf8')), 0)) continue;
    fs.rmSync(path.join(folder, id), { recursive: true, force: true });
  }
}

const LeaseRecord = z
  .object({ process: ProcessIdentity, folder: z.string(), released: z.boolean() })
  .partial();
type LeaseRecord = z.infer<typeof LeaseRecord>;

/** A directory that nobody has worked in for a month can afford a slow first checkpoint. */
const cacheLifeMs = 30 * 24 * 60 * 60 * 1000;

/** A file with no records is being written at this moment, unless it is older than this. */
const writingMs = 60_000;

function isLeaseActive(records: LeaseRecord[], age: number): boolean {
  if (records.length === 0) return age < writingMs;
  const holder = records.findLast((record) => record.process ?? record.released)?.process;
  return records.some(({ folder }) => folder && fs.existsSync(folder)) || (!!holder && isRunning(holder));
}

function isCacheActive(records: LeaseRecord[], age: number): boolean {
  return age < cacheLifeMs && isLeaseActive(records, age);
}

function parseLease(text: string): LeaseRecord[] {
  return (text.match(/^\{.*\}$/gm) ?? []).flatMap((line) => {
    try {
      return [LeaseRecord.parse(JSON.parse(line))];
    } catch {
      // A line that a crash cut short says nothing.
      return [];
    }
  });
}
