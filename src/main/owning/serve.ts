import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from '../../contract/connect';
import { msg } from '../../i18n/phrase';
import { DevamError, hasCode } from '../../model/errors';
import { currentHolder, isElsewhere } from '../../platform/lock';
import type { Log } from '../../platform/log';
import type { Home } from '../../platform/paths';
import { claimOwnership } from './claim-ownership';
import { shareChatTokens } from './start-chat';

/** After yielding, `devam serve` waits this long, so that the window can take the lock. */
const standBackMs = 1500;
/** A look at the lock costs two small reads. */
const lookAgainMs = 300;

interface ServeOptions {
  home: Home;
  dist: string;
  log: Log;
  /** Called once, when Devam first answers, whoever owns. */
  onReady: () => void;
  signal: AbortSignal;
}

/** Owns whenever no window does, until `signal` aborts. */
export async function serve(options: ServeOptions): Promise<void> {
  const stopSharing = shareChatTokens(options.home);
  await ownWhenFree(options).finally(stopSharing);
}

async function ownWhenFree({ onReady, signal, ...claim }: ServeOptions): Promise<void> {
  const { home, log } = claim;
  const aborted = new Promise((resolve) => signal.addEventListener('abort', resolve));
  const pause = (ms: number) => sleep(ms, undefined, { signal }).catch(() => undefined);
  let ready = false;

  while (!signal.aborted) {
    const owner = await claimOwnership({ ...claim, kind: 'serve' });
    if (!ready && !owner) refuseSecondServer(home);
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

function refuseSecondServer(home: Home): void {
  const holder = currentHolder(home);
  // One on another host may be gone, and then its claim lapses.
  if (holder?.kind !== 'serve' || isElsewhere(holder)) return;
  throw new DevamError(
    'conflict',
    msg`\`devam serve\` is already running, as process ${holder.process.pid}.`,
  );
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
