import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from '../../contract/connect';
import { msg } from '../../i18n/phrase';
import { DevamError, hasCode } from '../../model/errors';
import { currentHolder, isElsewhere } from '../../platform/lock';
import type { Log } from '../../platform/log';
import type { Home } from '../../platform/paths';
import { recordAsBackground } from './background';
import { claimOwnership, type Owner } from './claim-ownership';
import { isNeeded } from './needed';
import { shareChatTokens } from './start-chat';

/** After yielding, `devam serve` waits this long, so that the window can take the lock. */
const standBackMs = 1500;
/** A look at the lock costs two small reads. */
const lookAgainMs = 300;

/** Long enough that a few commands in a row share one start. */
const unneededMs = 10 * 60_000;

/** Asking reads every project's store. */
const askAgainMs = 5000;

interface ServeOptions {
  home: Home;
  dist: string;
  log: Log;
  /** Called once, when Devam first answers, whoever owns. */
  onReady: () => void;
  signal: AbortSignal;
  /** A command started it, and nobody will think of stopping it. */
  inBackground?: boolean;
  now?: () => number;
}

/** Owns whenever no window does, until `signal` aborts or, in the background, until nothing has needed it for a while. */
export async function serve({ inBackground, ...options }: ServeOptions): Promise<void> {
  const stopSharing = shareChatTokens(options.home);
  const leaving = new AbortController();
  const signal = AbortSignal.any([options.signal, leaving.signal]);
  let owner: Owner | undefined;
  const onReady = () => {
    if (inBackground) void untilUnwanted({ ...options, signal }, () => owner).finally(() => leaving.abort());
    options.onReady();
  };
  await ownWhenFree({ ...options, signal, onReady }, (now) => (owner = now)).finally(stopSharing);
}

async function untilUnwanted(
  { home, log, signal, now = Date.now }: ServeOptions,
  ownerNow: () => Owner | undefined,
): Promise<void> {
  const isStillRecorded = recordAsBackground(home);
  let [usedAt, askedAt, needed] = [now(), -Infinity, false];
  while (!signal.aborted && isStillRecorded()) {
    const owner = ownerNow();
    // While a window owns, the last answer stands: this process takes over when the window closes.
    if (owner && now() - askedAt >= askAgainMs) {
      askedAt = now();
      needed = await isNeeded(owner.work).catch(() => false);
    }
    // One client is this process itself, which shares its bots' tokens.
    if (needed || (owner && owner.clients() > 1)) usedAt = now();
    if (now() - usedAt >= unneededMs) {
      log.info('Nothing has needed Devam for ten minutes.');
      return;
    }
    await sleep(lookAgainMs);
  }
}

async function ownWhenFree(
  { onReady, signal, ...claim }: ServeOptions,
  onOwner: (owner: Owner | undefined) => void,
): Promise<void> {
  const { home, log } = claim;
  const aborted = new Promise((resolve) => signal.addEventListener('abort', resolve));
  const pause = (ms: number) => sleep(ms, undefined, { signal }).catch(() => undefined);
  let ready = false;

  while (!signal.aborted) {
    const owner = await claimOwnership({ ...claim, kind: 'serve' });
    onOwner(owner);
    if (!ready && !owner) refuseSecondServer(home);
    if (!ready && (await answers(home))) {
      ready = true;
      if (!owner) log.info('A VS Code window owns the stores. Standing by until it closes.');
      onReady();
    }
    if (owner) {
      await Promise.race([owner.closed, aborted]);
      onOwner(undefined);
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
