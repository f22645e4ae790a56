import * as z from 'zod';
import { parse } from '../../model/errors';
import type { Backing } from './backing';
import { Refusal } from './refusal';

const Request = z.object({ code: z.string().max(100), name: z.string().max(200) });

/** Counted for all callers together, since through a tunnel they all come from one address. */
const mostMisses = 10;
/** Short enough to wait out after a run of typing mistakes. */
const missesCountMs = 60_000;

/** Trades a pairing code for a token, and stops answering whoever guesses. */
export function pairingDesk(backing: Pick<Backing, 'devices' | 'now'>): (body: unknown) => { token: string } {
  let misses: number[] = [];
  return (body) => {
    const { code, name } = parse(Request, body, 'The pairing request');
    const now = backing.now();
    misses = misses.filter((at) => now - at < missesCountMs);
    if (misses.length >= mostMisses) throw new Refusal(429, 'Too many wrong codes. Try again in a minute.');
    const paired = backing.devices.pair(code, name);
    if (paired) return { token: paired.token };
    misses.push(now);
    throw new Refusal(403, 'That code is wrong, used or expired. Make a new one on your computer.');
  };
}
