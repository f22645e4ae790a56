import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import readline from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { ChatServiceId, chatTokenVariable } from '../../contract/operations/chat';
import { msg } from '../../i18n/phrase';
import { DevamError, messageOf, parse } from '../../model/errors';
import { withTimeout } from '../../platform/clock';
import type { Log } from '../../platform/log';
import { makePrivateDirectory, type Home } from '../../platform/paths';
import { endProcessTree, identify, treeVariable } from '../../platform/processes';
import { keeperFolder, readRecord, writeRecord, type KeeperFolder } from '../folder';
import { KeeperReply, KeeperSpec, type KeeperRequest } from '../operations';
import { prepareRuntime, pruneRuntimes } from './runtimes';

/** A keeper listens within a second. This allows for a machine that is swapping. */
const listensWithinMs = 60_000;

/** V8 would let the young generation grow to 48 MB under heavy output, and keep it. */
const nodeOptions = ['--max-semi-space-size=1'];

/** Starts a keeper that outlives this process, and resolves once it listens. Follow it only after that. */
export async function startKeeper(
  { home, dist, log }: { home: Home; dist: string; log: Log },
  given: KeeperSpec,
): Promise<void> {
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
    const request = { home: home.root, runtime: await prepareRuntime(home, dist), spec };
    makePrivateDirectory(home.keepers);
    fs.mkdirSync(folder.root, { mode: 0o700 });
    made = true;
    const { failure } = await startDetached(request, folder);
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

async function startDetached(request: KeeperRequest, folder: KeeperFolder): Promise<KeeperReply> {
  const { runtime, spec } = request;
  const logFile = fs.openSync(folder.log, 'a', 0o600);
  const child = spawn(process.execPath, [...nodeOptions, path.join(runtime, 'keeper.js')], {
    cwd: path.parse(runtime).root,
    env: {
      ...process.env,
      ELECTRON_RUN_AS_NODE: '1',
      NODE_OPTIONS: undefined,
      // Node would read them all as it starts, and a keeper never speaks TLS. Its agent has an environment of its own.
      NODE_EXTRA_CA_CERTS: undefined,
      ...Object.fromEntries(ChatServiceId.options.map((id) => [chatTokenVariable(id), undefined])),
      [treeVariable]: undefined,
    },
    stdio: ['pipe', 'pipe', logFile],
    detached: true,
    windowsHide: true,
  });
  fs.closeSync(logFile);
  const [stdin, stdout] = [child.stdin as Writable, child.stdout as Readable];
  const line = new Promise<string>((resolve, reject) => {
    readline.createInterface(stdout).once('line', resolve);
    child
      .on('error', reject)
      .on('close', (code) => reject(new Error(`A keeper exited with ${String(code)}.`)));
    stdin.on('error', reject);
  });

  try {
    // Recorded before it has its request, so that no agent can exist without a record.
    const identity = child.pid === undefined ? undefined : identify(child.pid);
    const { projectId, directory } = spec;
    if (identity) writeRecord(folder, { projectId, directory, runtime, process: identity });
    stdin.end(JSON.stringify(request));
    const reply = await withTimeout(listensWithinMs, line);
    return reply ? KeeperReply.parse(JSON.parse(reply)) : timedOut();
  } catch (error) {
    line.catch(() => undefined);
    child.kill('SIGKILL');
    throw error;
  } finally {
    stdout.destroy();
    child.unref();
  }

  function timedOut(): KeeperReply {
    child.kill('SIGKILL');
    return {
      failure: 'The agent was not started: its keeper gave no answer for a minute. Try again.',
    };
  }
}

/** `run-token.ts` takes it from here. */
export { prepareRuntime };
