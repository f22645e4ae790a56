import { msg } from '../../i18n/phrase';
import type { AgentTerminal, Delivery, ScreenView } from '../adapter';
import { waitUntil } from '../paste';

/** The commands that only the TUI knows, and that open no dialog. */
export const tuiCommands = [
  { name: 'new', description: String(msg`Start a new conversation for this task`) },
  { name: 'clear', description: String(msg`Clear the terminal and start a new conversation for this task`) },
  { name: 'init', description: String(msg`Write an AGENTS.md with instructions for Codex`) },
];

/** How long the TUI gets to draw a change, on a busy machine. */
const drawMs = 5000;
const mark = '› ';

/**
 * Types one of those commands into an empty composer, and presses Enter only while the composer shows it and nothing
 * else. `isFree` says that Codex has no turn and no request open.
 */
export function typeCommand(terminal: AgentTerminal, name: string, isFree: () => boolean): Promise<Delivery> {
  const command = `/${name}`;
  return terminal.alone<Delivery>(async () => {
    if (!(await waitUntil(() => isEmpty(terminal.view()), drawMs)) || !isFree()) {
      return {
        state: 'refused',
        because: msg`Codex's terminal has unsent text, or something open. Clear it, then send ${command} again.`,
      };
    }
    terminal.write(`\x1b[200~${command}\x1b[201~`);
    if (!(await waitUntil(() => holds(terminal.view(), command), drawMs)) || !isFree())
      return {
        state: 'unconfirmed',
        because: msg`${command} was typed, but not sent. Look in the terminal.`,
      };
    terminal.write('\r');
    if (await waitUntil(() => !holds(terminal.view(), command), drawMs)) return { state: 'delivered' };
    return { state: 'unconfirmed', because: msg`${command} was typed, but not sent. Look in the terminal.` };
  });
}

/** Only an empty composer shows a dim hint behind the cursor. */
function isEmpty({ lines, solidLines, cursor, bracketedPaste }: ScreenView): boolean {
  const [line = '', solid = ''] = [lines[cursor.row], solidLines[cursor.row]];
  const showsHint = line.slice(mark.length).trim() !== '' && solid.slice(mark.length) === '';
  return bracketedPaste && line.startsWith(mark) && cursor.column === mark.length && showsHint;
}

function holds({ lines, cursor }: ScreenView, text: string): boolean {
  return lines[cursor.row]?.trimEnd() === mark + text && cursor.column === mark.length + text.length;
}
