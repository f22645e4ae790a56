import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from '../../contract/connect';
import { DevamError, hasCode } from '../../model/errors';
import { currentHolder, isElsewhere } from '../../platform/lock';
import type { Log } from '../../platform/log';
import type { Home } from '../../platform/paths';
import { claimOwnership } from './claim-ownership';
import { shareChatTokens } from './start-chat';

/** Long enough for the window that asked to take the lock, and for one that reloads to mostly keep it. */
const standBackMs = 1500;
/** A look at the lock costs two small reads. */
const lookAgainMs = 300;

interface Serving {
  home: Home;
  dist: string;
  log: Log;
  /** Called once, when Devam first answers, whoever owns. */
  onReady: () => void;
  signal: AbortSignal;
}

/** Owns whenever no window does, until `signal` aborts. */
export async function serve(serving: Serving): Promise<void> {
  const stopSharing = shareChatTokens(serving.home);
  await ownWhenFree(serving).finally(stopSharing);
}

async function ownWhenFree({ onReady, signal, ...claim }: Serving): Promise<void> {
  const { home, log } = claim;
  const aborted = new Promise((resolve) => signal.addEventListener('abort', resolve));
  const pause = (ms: number) => sleep(ms, undefined, { signal }).catch(() => undefined);
  let ready = false;

  while (!signal.aborted) {
    const owner = await claimOwnership({ ...claim, kind: 'serve' });
    if (!ready && !owner) refuseTwin(home);
    if (!ready && (await answers(home))) {
      ready = true;
      if (!owner) log.info('A VS Code window owns the stores. Standing by until it closes.');
      onReady();
    }
    if (owner) {
      await Promise.race([owner.closed, aborted]);
      await owner.close();
    }
    await pause(owner ? standBackMs : lookAgainMs);
  }
}

function refuseTwin(home: Home): void {
  const holder = currentHolder(home);
  // One on another host may be gone, and then its claim lapses.
  if (holder?.kind !== 'serve' || isElsewhere(holder)) return;
  throw new DevamError('conflict', `\`devam serve\` is already running, as process ${holder.process.pid}.`);
}

async function answers(home: Home): Promise<boolean> {
  try {
    (await connect(home, { channel: 'cli', trusted: true })).close();
    return true;
  } catch (error) {
    if (hasCode(error, 'no-owner', 'unreachable')) return false;
    throw error;
  }
}
