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
import { identify, isRunning, ProcessIdentity, signalProcess } from '../../platform/processes';
import { writeDurably } from '../../platform/write-file';

/** Closing writes each store's snapshot, which takes a moment when it is large. */
const stopMs = 15_000;

const recordOf = (home: Home) => path.join(home.root, 'background.json');

/** Starts `devam serve` as a process that outlives this one, and resolves once an owner answers. */
export async function startInBackground(home: Home, program: string): Promise<void> {
  const log = path.join(makePrivateDirectory(home.root), 'serve.log');
  const logFile = fs.openSync(log, 'w', 0o600);
  const child = spawn(process.execPath, [program, 'serve'], {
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
  if (ready) writeDurably(recordOf(home), JSON.stringify(identify(child.pid ?? 0) ?? {}));
  // Another command may have started one at the same moment.
  else if (!currentHolder(home)) {
    const cause = fs.readFileSync(log, 'utf8').trim().split('\n').at(-1) ?? '';
    throw new DevamError('no-owner', msg`Devam is not running, and could not be started. ${cause}`);
  }
}

/** Resolves to whether there was one. Agents run on. */
export async function stopInBackground(home: Home): Promise<boolean> {
  const record = recordOf(home);
  const owner =
    fs.existsSync(record) && ProcessIdentity.safeParse(JSON.parse(fs.readFileSync(record, 'utf8'))).data;
  if (!owner || !isRunning(owner)) return false;
  signalProcess(owner, 'SIGTERM');
  for (const deadline = Date.now() + stopMs; isRunning(owner) && Date.now() < deadline;) await sleep(20);
  return true;
}
