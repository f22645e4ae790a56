import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import * as z from 'zod';
import { msg } from '../i18n/phrase';
import { DevamError, hasCode } from '../model/errors';
import { newId } from './ids';
import { makePrivateDirectory, type Home } from './paths';
import { isRunning, ownIdentity, ProcessIdentity } from './processes';
import { Address, removeSocket } from './sockets';

/** Every version reads these fields, so they are only ever added to. An unknown kind is one that does not yield. */
const Holder = z.object({
  process: ProcessIdentity,
  host: z.string(),
  kind: z.enum(['window', 'serve']).catch('window'),
  address: Address,
});
export type Holder = z.infer<typeof Holder>;

/** A process on another host cannot be seen from here, so its claim counts for this long after it last renewed it. */
const leaseMs = 20_000;
export const renewEveryMs = leaseMs / 5;

export interface Lock {
  /**
   * Renews the claim if that is due. Throws if another host has taken over, which it may while this one sleeps.
   * Call it regularly, and before each write to the stores.
   */
  renew: () => void;
  release: () => void;
}

/**
 * Takes the owner's lock, unless a process that still exists holds it.
 *
 * The lock is a folder of numbered claims, and the highest counts. Taking over means creating the next number,
 * which only one contender can do. The highest claim is never deleted, so no number can win twice.
 */
export function tryLock(
  home: Home,
  owner: Pick<Holder, 'kind' | 'address'>,
  now = Date.now,
): Lock | undefined {
  const holder: Holder = { process: ownIdentity(), host: thisHost(), ...owner };
  for (;;) {
    const { generation, claimant, isLive } = latestClaim(home);
    if (isLive) return undefined;
    if (!winClaim(home, generation + 1, holder)) continue;
    if (claimant && claimant.address.socket !== owner.address.socket) removeSocket(claimant.address.socket);
    return heldLock(home, generation + 1, holder, now);
  }
}

/** The current owner, if there is one. It writes nothing. */
export function currentHolder(home: Home): Holder | undefined {
  const { claimant, isLive } = latestClaim(home);
  return isLive ? claimant : undefined;
}

function heldLock(home: Home, generation: number, holder: Holder, now: () => number): Lock {
  let renewedAt = now();
  return {
    renew() {
      const age = now() - renewedAt;
      if (age >= 0 && age < renewEveryMs / 2) return;
      if (age < leaseMs / 2 && !isOvertaken(home, generation)) {
        fs.utimesSync(claimFile(home, generation), new Date(), new Date());
      } else if (winClaim(home, generation + 1, holder)) {
        // Another process may be taking over the expired claim right now. Only one can create the next number.
        generation++;
      } else {
        throw new DevamError(
          'unreachable',
          msg`Devam on another machine took over while this one was asleep.`,
        );
      }
      renewedAt = now();
    },
    release: () => release(claimFile(home, generation)),
  };
}

function winClaim(home: Home, generation: number, holder: Holder): boolean {
  // While this process slept, its number may have been used and cleared away by later owners.
  if (!claim(home, generation, holder) || isOvertaken(home, generation)) return false;
  clearBelow(home, generation);
  return true;
}

function isOvertaken(home: Home, generation: number): boolean {
  return generations(home).some((other) => other > generation);
}

export function isElsewhere(holder: Holder): boolean {
  return holder.host !== thisHost();
}

/** A Mac takes a new host name from each network that it joins, so the name cannot identify it. */
function thisHost(): string {
  return process.platform === 'darwin' ? 'mac' : os.hostname();
}

function latestClaim(home: Home): { generation: number; claimant?: Holder; isLive?: boolean } {
  for (;;) {
    const generation = Math.max(0, ...generations(home));
    if (generation === 0) return { generation };
    try {
      const file = claimFile(home, generation);
      const claimant = Holder.parse(JSON.parse(fs.readFileSync(file, 'utf8')));
      const isLive = isElsewhere(claimant)
        ? Date.now() - fs.statSync(file).mtimeMs < leaseMs
        : isRunning(claimant.process);
      return { generation, claimant, isLive };
    } catch (error) {
      // A claim appears whole, so one that cannot be parsed was released, or garbled by a power cut.
      if (error instanceof SyntaxError || error instanceof z.ZodError) return { generation };
      if (!hasCode(error, 'ENOENT')) throw error;
    }
  }
}

function claim(home: Home, generation: number, holder: Holder): boolean {
  const draft = path.join(makePrivateDirectory(home.lock), `${newId()}.draft`);
  try {
    fs.writeFileSync(draft, JSON.stringify(holder), { mode: 0o600 });
    fs.linkSync(draft, claimFile(home, generation));
    return true;
  } catch (error) {
    // Another contender has the number, or has won and cleared the draft away.
    if (hasCode(error, 'EEXIST', 'ENOENT')) return false;
    throw error;
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

function clearBelow(home: Home, generation: number): void {
  for (const name of fs.readdirSync(home.lock)) {
    if (Number(name) < generation || name.endsWith('.draft'))
      fs.rmSync(path.join(home.lock, name), { force: true });
  }
}

/** An emptied claim is a released one. Emptying needs no space, so it works on a full disk. */
function release(file: string): void {
  try {
    fs.truncateSync(file);
  } catch (error) {
    if (!hasCode(error, 'ENOENT')) throw error;
  }
}

function generations(home: Home): number[] {
  const names = fs.existsSync(home.lock) ? fs.readdirSync(home.lock) : [];
  return names.filter((name) => /^[1-9]\d{0,14}$/.test(name)).map(Number);
}

const claimFile = (home: Home, generation: number) => path.join(home.lock, String(generation));
