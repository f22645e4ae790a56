import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import * as z from 'zod';
import { hasCode } from '../model/errors';
import { makePrivateDirectory, type Home } from './home';
import { newId } from './ids';
import { isRunning, ownIdentity, ProcessIdentity } from './process-identity';
import { Address, removeSocket } from './sockets';

/** Every version reads these fields, so they are only ever added to. An unknown kind is one that does not yield. */
const Holder = z.object({
  process: ProcessIdentity,
  host: z.string(),
  kind: z.enum(['window', 'serve']).catch('window'),
  address: Address,
});
export type Holder = z.infer<typeof Holder>;

/**
 * Takes the owner's lock, unless a process that still exists holds it.
 *
 * The lock is a folder of numbered claims, and the highest counts. Taking over means creating the next number,
 * which only one contender can do. The highest claim is never deleted, so no number can win twice.
 */
export function tryLock(home: Home, door: Pick<Holder, 'kind' | 'address'>): { release(): void } | undefined {
  const holder: Holder = { process: ownIdentity(), host: thisHost(), ...door };
  for (;;) {
    const { generation, claimant } = latestClaim(home);
    if (claimant && isAlive(claimant)) return undefined;
    const ours = generation + 1;
    if (!claim(home, ours, holder)) continue;
    // While this process slept, its number may have been used and cleared away by later owners.
    if (generations(home).some((other) => other > ours)) continue;

    clearBelow(home, ours);
    if (claimant && claimant.address.socket !== door.address.socket) removeSocket(claimant.address.socket);
    return { release: () => release(claimFile(home, ours)) };
  }
}

/** Who owns now. It writes nothing. */
export function currentHolder(home: Home): Holder | undefined {
  const { claimant } = latestClaim(home);
  return claimant && isAlive(claimant) ? claimant : undefined;
}

/** A pid means nothing on another host, so its holder counts as alive until it releases. */
function isAlive(holder: Holder): boolean {
  return isElsewhere(holder) || isRunning(holder.process);
}

export function isElsewhere(holder: Holder): boolean {
  return holder.host !== thisHost();
}

/** A Mac takes a new host name from each network that it joins, so there the name says nothing. */
function thisHost(): string {
  return process.platform === 'darwin' ? 'mac' : os.hostname();
}

function latestClaim(home: Home): { generation: number; claimant?: Holder } {
  for (;;) {
    const generation = Math.max(0, ...generations(home));
    if (generation === 0) return { generation };
    try {
      return {
        generation,
        claimant: Holder.parse(JSON.parse(fs.readFileSync(claimFile(home, generation), 'utf8'))),
      };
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
