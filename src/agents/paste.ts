import { setTimeout as sleep } from 'node:timers/promises';

/**
 * A message in a form that a TUI can only take as text. Control characters become their visible symbols (␛), and a
 * space goes before a leading `!` or `/`, which would run a command.
 */
export function asPlainText(text: string): string {
  return text
    .replace(/\r\n?/g, '\n')
    .replace(/[\x00-\x08\x0b-\x1f]/g, (control) => String.fromCharCode(0x2400 + control.charCodeAt(0)))
    .replace(/\x7f/g, '␡')
    .replace(/[\x80-\x9f]/g, '\ufffd')
    .replace(/^(?=[!/])/, ' ');
}

/** One bracketed paste. Give it only what `asPlainText` returned, which cannot end the paste early. */
export function bracketed(plainText: string): string {
  return `\x1b[200~${plainText}\x1b[201~`;
}

/** About one frame of a TUI. */
const lookAgainMs = 25;

/** Whether `condition` comes to hold within `ms`. */
export async function waitUntil(condition: () => boolean, ms: number): Promise<boolean> {
  const end = Date.now() + ms;
  while (!condition()) {
    if (Date.now() > end) return false;
    await sleep(lookAgainMs);
  }
  return true;
}
