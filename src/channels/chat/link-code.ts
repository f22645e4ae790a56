import { createHash } from 'node:crypto';
import { newId, sameToken } from '../../platform/ids';
import type { MemoryFile } from './memory';
import type { Said } from './service';

/** Time to find the phone, and little for anyone who saw the screen. */
const lifetimeMs = 10 * 60 * 1000;

/** The code is too long to guess, so wrong ones need no counting, and strangers cannot use it up. */
export function issueCode(file: MemoryFile, now: number): { code: string; expiresAt: number } {
  const code = newId();
  const expiresAt = now + lifetimeMs;
  file.set({ ...file.get(), code: { hash: hashOf(code), expiresAt } });
  return { code, expiresAt };
}

/** Links the chat that `said` came from, in place of any other, if it holds the code. */
export function redeemCode(
  file: MemoryFile,
  said: Said,
  { bot, now }: { bot: string; now: number },
): boolean {
  const { code } = file.get();
  const given = said.text?.trim().split(/\s+/).at(-1) ?? '';
  if (!code || now > code.expiresAt || !sameToken(hashOf(given), code.hash)) return false;
  const nothingYet = { handled: [said.id], messages: [], awaited: [], told: [] };
  const { chat, sender: name, language } = said;
  file.set({ link: { bot, chat, name, language, at: now, ...nothingYet } });
  return true;
}

function hashOf(code: string): string {
  return createHash('sha256').update(code).digest('hex');
}
