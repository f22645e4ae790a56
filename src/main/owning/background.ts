import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { msg } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import { currentHolder } from '../../platform/lock';
import { makePrivateDirectory, type Home } from '../../platform/paths';
import { isRunning, ownIdentity, ProcessIdentity, signalProcess } from '../../platform/processes';
import { writeDurably } from '../../platform/write-file';

/** Closing writes each store's snapshot, which takes a moment when it is large. */
const stopMs = 15_000;

/** The owner in the background runs for as long as this file names it. Windows has no signal that lets it close in order. */
const recordOf = (home: Home) => path.join(home.root, 'background.json');

/** Starts `devam serve` as a process that outlives this one, and resolves once an owner answers. */
export async function startInBackground(home: Home, program: string): Promise<void> {
  const node = await (await import('../../keeper/client/runtimes')).lastingNode();
  const log = path.join(makePrivateDirectory(home.root), 'serve.log');
  const logFile = fs.openSync(log, 'w', 0o600);
  const child = spawn(node, [program, 'serve'], {
    cwd: path.parse(home.root).root,
    env: { ...process.env, DEVAM_HOME: home.root, DEVAM_BACKGROUND: '1' },
    stdio: ['ignore', 'pipe', logFile],
    detached: true,
    windowsHide: true,
  });
  fs.closeSync(logFile);
  const stdout = child.stdout as Readable;
  const ready = await Promise.race([
    once(stdout, 'data').then(() => true),
    once(child, 'exit').then(() => false),
  ]);
  stdout.destroy();
  child.unref();

  // Another command may have started one at the same moment.
  if (!ready && !currentHolder(home)) {
    const cause = fs.readFileSync(log, 'utf8').trim().split('\n').at(-1) ?? '';
    throw new DevamError('no-owner', msg`Devam is not running, and could not be started. ${cause}`);
  }
}

/** Resolves to whether there was one. Agents run on. */
export async function stopInBackground(home: Home): Promise<boolean> {
  const owner = readRecord(home);
  if (!owner || !isRunning(owner)) return false;
  fs.rmSync(recordOf(home), { force: true });
  for (const deadline = Date.now() + stopMs; isRunning(owner) && Date.now() < deadline;) await sleep(20);
  signalProcess(owner, 'SIGTERM');
  return true;
}

/** Names this process as the one in the background. Returns a way to ask whether it still is. */
export function recordAsBackground(home: Home): () => boolean {
  writeDurably(recordOf(home), JSON.stringify(ownIdentity()));
  return () => readRecord(home)?.pid === process.pid;
}

function readRecord(home: Home): ProcessIdentity | undefined {
  try {
    return ProcessIdentity.parse(JSON.parse(fs.readFileSync(recordOf(home), 'utf8')));
  } catch {
    // There is none, or none that a process can be found by.
    return undefined;
  }
}
