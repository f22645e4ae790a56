import fs from 'node:fs';
import { msg } from '../../i18n/phrase';
import { DevamError, messageOf, parse } from '../../model/errors';
import { withTimeout } from '../../platform/clock';
import type { Log } from '../../platform/log';
import { makePrivateDirectory, type Home } from '../../platform/paths';
import { endProcessTree, identify } from '../../platform/processes';
import { renameSync } from '../../platform/write-file';
import { keeperFolder, readRecord, writeRecord, type KeeperFolder } from '../folder';
import { KeeperReply, KeeperSpec, type KeeperRequest } from '../operations';
import { dismiss, takeKeeper, type KeeperProcess } from './keeper-process';
import { pruneRuntimes } from './runtimes';

/** A keeper listens within a second. This allows for a machine that is swapping. */
const listensWithinMs = 60_000;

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
    makePrivateDirectory(home.keepers);
    fs.mkdirSync(folder.root, { mode: 0o700 });
    made = true;
    // Someone who goes back to one conversation mostly goes on to another.
    const keeper = await takeKeeper({ home, dist }, spec.agent, spec.resume !== undefined);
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
