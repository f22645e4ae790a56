import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { hasCode } from '../../model/errors';
import { filesUnder, type History } from '../history/history';
import { JsonLinesFile } from '../history/json-lines-file';
import { configDirectory } from './config';
import { codexReader } from './history-reader';

const rollout = /^rollout-\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-(.+)\.jsonl(\.zst)?$/;
const Named = z.object({ id: z.string(), thread_name: z.string() });

const locksIn = (config: string) => path.join(config, 'thread-writer-locks');

/** `<config>/sessions/<year>/<month>/<day>/rollout-<time>-<id>.jsonl`, with `.zst` added once Codex has compressed it. */
export const codexHistory: History = {
  agent: 'codex',
  configDirectory,
  configVariable: 'CODEX_HOME',
  reader: codexReader,
  isFiledUnder: () => false,

  async transcripts(config) {
    const files = new Set(await filesUnder(path.join(config, 'sessions'), 3));
    return [...files].flatMap((file) => {
      // Both are there while Codex compresses or resumes it, and only the plain one is sure to be whole.
      if (file.endsWith('.zst') && files.has(file.slice(0, -'.zst'.length))) return [];
      const providerId = rollout.exec(path.basename(file))?.[1];
      return providerId ? [{ providerId, file }] : [];
    });
  },

  async titles(config) {
    const titles = new Map<string, string>();
    const index = path.join(config, 'session_index.jsonl');
    const take = (record: unknown) => {
      const named = Named.safeParse(record).data;
      if (named) titles.set(named.id, named.thread_name);
    };
    // Without the index, tasks are titled from their prompts.
    await new JsonLinesFile(index, take).read();
    return titles;
  },

  /** Codex holds a lock file for each thread that it has open. Versions without those hold the rollout itself. */
  async running(config, transcripts) {
    const locks = await fs.promises.readdir(locksIn(config)).then(
      (names) => new Set(names),
      () => undefined,
    );
    const ids = new Map(
      transcripts.flatMap(({ providerId, file }) => {
        const lock = `${providerId}.lock`;
        if (!locks) return [[file, providerId] as const];
        return locks.has(lock) ? [[path.join(locksIn(config), lock), providerId] as const] : [];
      }),
    );
    return new Set((await heldFiles([...ids.keys()])).flatMap((file) => ids.get(file) ?? []));
  },

  watchedFolders(config) {
    const now = new Date();
    const today = [now.getFullYear(), now.getMonth() + 1, now.getDate()];
    return [
      locksIn(config),
      path.join(config, 'sessions', ...today.map((part) => String(part).padStart(2, '0'))),
    ];
  },
};

/** `lsof` can hang on a network drive that is gone. */
const lsofMs = 10_000;

/** Those of `files` that another process has open. A process that was killed leaves its files behind, unheld. */
async function heldFiles(files: string[]): Promise<string[]> {
  if (files.length === 0) return [];
  const open = process.platform === 'win32' ? undefined : await openFiles();
  const held: string[] = [];
  for (const file of files) {
    if (open ? open.has(await fs.promises.realpath(file).catch(() => file)) : await isLocked(file))
      held.push(file);
  }
  return held;
}

async function openFiles(): Promise<Set<string>> {
  if (process.platform !== 'linux') return fromLsof();
  const open = new Set<string>();
  for (const pid of await fs.promises.readdir('/proc')) {
    if (!/^\d+$/.test(pid) || Number(pid) === process.pid) continue;
    // Processes end meanwhile, and other users' cannot be looked into.
    const descriptors = await fs.promises.readdir(`/proc/${pid}/fd`).catch(() => []);
    const links = descriptors.map((name) => fs.promises.readlink(`/proc/${pid}/fd/${name}`).catch(() => ''));
    for (const file of await Promise.all(links)) open.add(file);
  }
  return open;
}

/** It exits with 1 when it finds nothing. Should it fail, Codex itself still refuses a thread that is held. */
function fromLsof(): Promise<Set<string>> {
  return new Promise((resolve) => {
    const options = { timeout: lsofMs, maxBuffer: 1 << 24 };
    execFile('/usr/sbin/lsof', ['-nP', '-Fn', '-c', 'codex'], options, (_error, output) => {
      resolve(new Set(output.split('\n').flatMap((line) => (line.startsWith('n') ? [line.slice(1)] : []))));
    });
  });
}

/** Windows refuses a read of what another process has locked. */
async function isLocked(file: string): Promise<boolean> {
  try {
    const handle = await fs.promises.open(file, 'r');
    await handle.read(Buffer.alloc(1), 0, 1, 0).finally(() => handle.close());
    return false;
  } catch (error) {
    return hasCode(error, 'EBUSY');
  }
}
