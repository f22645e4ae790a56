import { spawn, type ChildProcess } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import readline from 'node:readline';
import type { Readable } from 'node:stream';
import { ChatServiceId, chatTokenVariable } from '../../contract/operations/chat';
import { msg } from '../../i18n/phrase';
import { DevamError, messageOf, parse } from '../../model/errors';
import { withTimeout } from '../../platform/clock';
import { newId } from '../../platform/ids';
import type { Log } from '../../platform/log';
import { makePrivateDirectory, type Home } from '../../platform/paths';
import { endProcessTree, identify, treeVariable } from '../../platform/processes';
import { renameSync } from '../../platform/write-file';
import { keeperFolder, readRecord, writeRecord, type KeeperFolder } from '../folder';
import { KeeperReply, KeeperSpec, type KeeperRequest } from '../operations';
import { nodeForKeepers, prepareRuntime, pruneRuntimes } from './runtimes';

/** A keeper listens within a second. This allows for a machine that is swapping. */
const listensWithinMs = 60_000;

/** A request that follows `expectKeeper` comes within this, or not at all. */
const expectedWithinMs = 5000;

const nodeOptions = [
  // V8 would let the young generation grow to 48 MB under heavy output, and keep it. One thread collects so little fastest.
  '--max-semi-space-size=1',
  '--single-threaded-gc',
  // The optimising compiler takes 5 MB. A keeper turns it on when it has work for it.
  '--no-opt',
];

interface Starter {
  home: Home;
  dist: string;
  log: Log;
}

/** A keeper's process that has no request yet. It exits if its input is closed. */
interface KeeperProcess {
  child: ChildProcess;
  runtime: string;
  /** Its standard error, until it has a folder. */
  logFile: string;
  /** The line that it answers its request with. */
  reply: Promise<string>;
}

const expected = new WeakMap<Home, Promise<KeeperProcess>>();

/** Has Node load the next keeper while its launch is still being worked out. */
export function expectKeeper({ home, dist }: Starter): void {
  if (expected.has(home)) return;
  const keeper = spawnKeeper(home, dist);
  expected.set(home, keeper);
  // `startKeeper` reports a failure.
  keeper.catch(() => undefined);
  setTimeout(() => {
    if (expected.get(home) !== keeper) return;
    expected.delete(home);
    keeper.then(dismiss).catch(() => undefined);
  }, expectedWithinMs).unref();
}

/** Starts a keeper that outlives this process, and resolves once it listens. Follow it only after that. */
export async function startKeeper({ home, dist, log }: Starter, given: KeeperSpec): Promise<void> {
  const spec = parse(KeeperSpec, given, 'The launch');
  const folder = keeperFolder(home, spec.id);
  if (!fs.statSync(spec.directory, { throwIfNoEntry: false })?.isDirectory()) {
    throw new DevamError(
      'directory-missing',
      msg`${spec.directory} is not there. Restore it, then try again.`,
    );
  }
  let made = false;
  try {
    makePrivateDirectory(home.keepers);
    fs.mkdirSync(folder.root, { mode: 0o700 });
    made = true;
    const starting = expected.get(home) ?? spawnKeeper(home, dist);
    expected.delete(home);
    const keeper = await starting;
    const { failure } = await handOver(keeper, { home: home.root, runtime: keeper.runtime, spec }, folder);
    if (failure) throw new DevamError('launch-failed', failure);
  } catch (error) {
    // A keeper that crashed may have started its agent already.
    const tree = made && readRecord(folder)?.tree;
    if (tree) await endProcessTree(tree);
    if (made) fs.rmSync(folder.root, { recursive: true, force: true });
    const message =
      error instanceof DevamError ? error.text : msg`The agent was not started. ${messageOf(error)}`;
    throw new DevamError('launch-failed', message, { cause: error });
  }
  await pruneRuntimes(home).catch((error: unknown) => log.warn(`Old runtimes stay: ${messageOf(error)}`));
}

async function spawnKeeper(home: Home, dist: string): Promise<KeeperProcess> {
  const [runtime, node] = await Promise.all([prepareRuntime(home, dist), nodeForKeepers()]);
  const logFile = path.join(runtime, `${newId()}.log`);
  const standardError = fs.openSync(logFile, 'a', 0o600);
  const child = spawn(node, [...nodeOptions, path.join(runtime, 'keeper.js')], {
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
  child.unref();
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

async function handOver(
  keeper: KeeperProcess,
  request: KeeperRequest,
  folder: KeeperFolder,
): Promise<KeeperReply> {
  const { child, runtime } = keeper;
  try {
    renameSync(keeper.logFile, folder.log);
    // Recorded before it has its request, so that no agent can exist without a record.
    const identity = child.pid === undefined ? undefined : identify(child.pid);
    const { projectId, directory } = request.spec;
    if (identity) writeRecord(folder, { projectId, directory, runtime, process: identity });
    child.stdin?.end(JSON.stringify(request));
    const reply = await withTimeout(listensWithinMs, keeper.reply);
    if (reply) return KeeperReply.parse(JSON.parse(reply));
    dismiss(keeper);
    return { failure: 'The agent was not started: its keeper gave no answer for a minute. Try again.' };
  } catch (error) {
    dismiss(keeper);
    throw error;
  } finally {
    child.stdout?.destroy();
  }
}

function dismiss({ child, logFile }: KeeperProcess): void {
  child.kill('SIGKILL');
  fs.rmSync(logFile, { force: true });
}
