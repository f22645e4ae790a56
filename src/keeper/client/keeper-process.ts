import { spawn, type ChildProcess } from 'node:child_process';
import fs from 'node:fs';
import type { Socket } from 'node:net';
import path from 'node:path';
import readline from 'node:readline';
import type { Readable } from 'node:stream';
import { ChatServiceId, chatTokenVariable } from '../../contract/operations/chat';
import { newId } from '../../platform/ids';
import type { Home } from '../../platform/paths';
import { treeVariable } from '../../platform/processes';
import { lastingNode, prepareRuntime } from './runtimes';

/** A keeper's process that has no request yet. It exits if its input is closed, and so with its owner. */
export interface KeeperProcess {
  child: ChildProcess;
  runtime: string;
  /** Its standard error, until it has a folder. */
  logFile: string;
  /** The line that it answers its request with. */
  reply: Promise<string>;
}

interface Installation {
  home: Home;
  dist: string;
}

interface Spare {
  keeper?: Promise<KeeperProcess>;
  /** Starts it, and then dismisses it. */
  timer: NodeJS.Timeout;
}

/** By then the agent before it has started, and the two do not compete. */
const replaceAfterMs = 700;
const spareForMs = 30 * 60_000;

/** At most one for each owner. Loading a keeper takes longer than all else that Devam adds to an agent's start. */
const spares = new WeakMap<Home, Spare>();

/** Starts loading the next keeper, unless one is ready. */
export function prepareSpare(installation: Installation, agent: string): void {
  const { home } = installation;
  if (spares.get(home)?.keeper) return;
  dismissSpare(home);
  const keeper = spawnKeeper(installation, agent);
  // Whoever takes it starts another.
  keeper.catch(() => undefined);
  spares.set(home, { keeper, timer: setTimeout(() => dismissSpare(home), spareForMs).unref() });
}

/** The spare if it is alive, or else a new process. With `replace`, or after a spare, another is made ready. */
export async function takeKeeper(
  installation: Installation,
  agent: string,
  replace: boolean,
): Promise<KeeperProcess> {
  const { home } = installation;
  const spare = spares.get(home);
  clearTimeout(spare?.timer);
  spares.delete(home);
  if (replace || spare)
    spares.set(home, { timer: setTimeout(() => prepareSpare(installation, agent), replaceAfterMs).unref() });

  const ready = await spare?.keeper?.catch(() => undefined);
  if (ready?.child.exitCode === null && ready.child.signalCode === null && fs.existsSync(ready.logFile))
    return ready;
  if (ready) dismiss(ready);
  return spawnKeeper(installation, agent);
}

export function dismissSpare(home: Home): void {
  const spare = spares.get(home);
  spares.delete(home);
  clearTimeout(spare?.timer);
  spare?.keeper?.then(dismiss).catch(() => undefined);
}

export function dismiss({ child, logFile }: KeeperProcess): void {
  child.kill('SIGKILL');
  fs.rmSync(logFile, { force: true });
}

const nodeOptions = [
  // V8 would let the young generation grow to 48 MB under heavy output, and keep it. One thread collects so little fastest.
  '--max-semi-space-size=1',
  '--single-threaded-gc',
  // The optimising compiler takes 5 MB. A keeper turns it on when it has work for it.
  '--no-opt',
];

/** `agent` is only what it loads ahead. It can host any. */
async function spawnKeeper({ home, dist }: Installation, agent: string): Promise<KeeperProcess> {
  const [runtime, node] = await Promise.all([prepareRuntime(home, dist), lastingNode()]);
  const logFile = path.join(runtime, `${newId()}.log`);
  const standardError = fs.openSync(logFile, 'a', 0o600);
  const child = spawn(node, [...nodeOptions, path.join(runtime, 'keeper.js'), agent], {
    cwd: path.parse(runtime).root,
    env: {
      ...process.env,
      ELECTRON_RUN_AS_NODE: '1',
      NODE_OPTIONS: undefined,
      // Node would read them all as it starts, and a keeper never speaks TLS. Its agent has an environment of its own.
      NODE_EXTRA_CA_CERTS: undefined,
      // glibc would keep a heap for each thread.
      MALLOC_ARENA_MAX: '1',
      DEVAM_HOME: home.root,
      ...Object.fromEntries(ChatServiceId.options.map((id) => [chatTokenVariable(id), undefined])),
      [treeVariable]: undefined,
    },
    stdio: ['pipe', 'pipe', standardError],
    detached: true,
    windowsHide: true,
  });
  fs.closeSync(standardError);
  for (const handle of [child, child.stdin as Socket | null, child.stdout as Socket | null]) handle?.unref();
  const reply = new Promise<string>((resolve, reject) => {
    readline.createInterface(child.stdout as Readable).once('line', resolve);
    child
      .on('error', reject)
      .on('close', (code) => reject(new Error(`A keeper exited with ${String(code)}.`)));
    child.stdin?.on('error', reject);
  });
  reply.catch(() => undefined);
  return { child, runtime, logFile, reply };
}
