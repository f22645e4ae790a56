import { setTimeout as sleep } from 'node:timers/promises';
import { version } from '../../../package.json';
import { connect, contractRoute } from '../../contract/connect';
import { dismissSpare } from '../../keeper/client/keeper-process';
import { pruneRuntimes } from '../../keeper/client/runtimes';
import { hasCode, messageOf } from '../../model/errors';
import { currentHolder, renewEveryMs, tryLock, type Lock } from '../../platform/lock';
import type { Home } from '../../platform/paths';
import { listenOnSocket } from '../../platform/sockets';
import { cannotWrite } from '../../platform/write-file';
import type { OwnerOptions } from '../../work/core/options';
import type { Work } from '../../work/core/work';
import { serveSocket } from '../../work/handlers';
import { openWork } from '../../work/open-work';
import { startChat } from './start-chat';
import { startWatching } from './start-watching';
import { startWeb } from './start-web';

export interface Owner {
  /** Closes the stores and releases the lock. Agents run on, and the next owner records what they did. */
  close(): Promise<void>;
  /** Resolves once it has been closed, or has yielded to a window. */
  closed: Promise<void>;
  work: Work;
  /** How many are connected to its socket. */
  clients(): number;
}

type Claim = Pick<OwnerOptions, 'home' | 'dist' | 'kind' | 'log'> & Partial<OwnerOptions>;

/** Closing a store writes its snapshot, which takes a moment when it is large. */
const handOverMs = 10_000;

/** Becomes the owner, unless another process is. A window takes over from `devam serve`. */
export async function claimOwnership(claim: Claim): Promise<Owner | undefined> {
  const { home, kind, log } = claim;
  if (kind === 'window' && currentHolder(home)?.kind === 'serve') await askToYield(home);
  if (currentHolder(home)) return undefined;

  // The lock holds the socket's address, so the socket comes first. No client can connect before `work` is set below.
  let clients = 0;
  const server = await listenOnSocket({
    [contractRoute](socket) {
      clients++;
      socket.once('close', () => clients--);
      serveSocket(work, socket);
    },
  });
  let lock: Lock | undefined;
  try {
    lock = tryLock(home, { kind, address: server.address });
  } catch (error) {
    server.close();
    throw cannotWrite(home.lock, error);
  }
  if (!lock) {
    server.close();
    return undefined;
  }

  let markClosed!: () => void;
  const closed = new Promise<void>((resolve) => (markClosed = resolve));
  let closing: Promise<void> | undefined;
  const close = () => (closing ??= shutDown().finally(markClosed));
  const shutDown = async () => {
    clearInterval(renewal);
    server.close();
    await Promise.allSettled(stops.map((stop) => stop()));
    dismissSpare(home);
    await work.close().finally(() => lock.release());
    log.info('No longer the owner.');
  };

  let work: Work;
  try {
    const onYield = kind === 'serve' ? () => void close() : undefined;
    work = openWork({ version, now: Date.now, onYield, requireLock: lock.renew, ...claim });
  } catch (error) {
    server.close();
    lock.release();
    throw error;
  }
  log.info(`Owning the stores (process ${process.pid}).`);
  const renewal = setInterval(() => {
    try {
      lock.renew();
    } catch (error) {
      log.warn(messageOf(error));
      if (hasCode(error, 'unreachable')) void close();
    }
  }, renewEveryMs).unref();
  // Each is idle until the person turns it on.
  const stops = [startWeb, startChat, startWatching].map((start) => start(work));
  pruneRuntimes(home).catch((error: unknown) => log.warn(`Old runtimes stay: ${messageOf(error)}`));
  return { close, closed, work, clients: () => clients };
}

async function askToYield(home: Home): Promise<void> {
  const serve = await connect(home, { channel: 'editor', trusted: true });
  const agreed = await serve.call('owner.yield', {}).catch(() => true);
  serve.close();
  const deadline = Date.now() + handOverMs;
  while (agreed && currentHolder(home)?.process.pid === serve.owner.pid && Date.now() < deadline)
    await sleep(20);
}
