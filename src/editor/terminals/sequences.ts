import { visible } from '../../model/text';

export const reset = '\x1bc';

/** What a terminal sends to a program that asked to hear of its focus. */
export const focusIn = '\x1b[I';
export const focusOut = '\x1b[O';

/** Escape, Ctrl-C and Ctrl-D. */
export const closeKeys = ['\x1b', '\x03', '\x04'];

/** Turns off what a TUI that died may have left on: mouse reports, and the keyboard protocols. */
const plainInput = '\x1b[?1000;1002;1003;1006l\x1b[<99u\x1b[>4;0m';

/** Devam's own words, under what the agent left on the screen. */
export function aside(text: string, hint: string): string {
  const lines = visible(text).replaceAll('\n', '\r\n');
  return `${plainInput}\x1b[0m\r\n\x1b[J\r\n\x1b[7m Devam \x1b[0m ${lines}\r\n\x1b[2m${hint}\x1b[0m\r\n`;
}

/** A whole line with its Enter, as `Terminal.sendText` delivers it. Keys come one by one, and pastes in brackets. */
export function isSentLine(data: string): boolean {
  return data.length > 1 && data.endsWith('\r') && !data.includes('\x1b');
}
