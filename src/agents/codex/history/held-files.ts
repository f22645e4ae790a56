import { execFile } from 'node:child_process';
import fs from 'node:fs/promises';
import { hasCode } from '../../../model/errors';

/** `lsof` can hang on a network drive that is gone. */
const lsofMs = 10_000;

/** Those of `files` that another process has open. A process that was killed leaves its files behind, unheld. */
export async function heldFiles(files: string[]): Promise<string[]> {
  if (files.length === 0) return [];
  const open = process.platform === 'win32' ? undefined : await openFiles();
  const held: string[] = [];
  for (const file of files) {
    if (open ? open.has(await fs.realpath(file).catch(() => file)) : await isLocked(file)) held.push(file);
  }
  return held;
}

async function openFiles(): Promise<Set<string>> {
  if (process.platform !== 'linux') return fromLsof();
  const open = new Set<string>();
  for (const pid of await fs.readdir('/proc')) {
    if (!/^\d+$/.test(pid) || Number(pid) === process.pid) continue;
    // Processes end meanwhile, and other users' cannot be looked into.
    const descriptors = await fs.readdir(`/proc/${pid}/fd`).catch(() => []);
    const links = descriptors.map((name) => fs.readlink(`/proc/${pid}/fd/${name}`).catch(() => ''));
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
    const handle = await fs.open(file, 'r');
    await handle.read(Buffer.alloc(1), 0, 1, 0).finally(() => handle.close());
    return false;
  } catch (error) {
    return hasCode(error, 'EBUSY');
  }
}
