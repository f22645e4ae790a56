import { setTimeout as sleep } from 'node:timers/promises';
import { msg, type Phrase } from '../../i18n/phrase';
import type { AgentTerminal, Delivery } from '../adapter';
import { asPlainText, bracketed, waitUntil } from '../paste';

/** Longer than any spinner's frame, so a screen that stays the same for this long is waiting. */
const quietMs = 700;
/** A screen that is still blank after the slowest agent's start belongs to a program that prints no prompt. */
const blankMs = 20_000;
/** A large paste into a slow TUI takes seconds to show. */
const echoMs = 5000;
/** Gemini CLI takes an Enter that comes sooner as a part of the paste. */
const beforeEnterMs = 300;

const question = /[[(]y(es)?\/no?[\])/]|\ballow (once|always|execution)\b|\bdo you trust\b|password.*:\s*$/im;

/** The input box of an agent that gives no signals, as far as keystrokes and the screen reveal it. */
export class Composer {
  private draft = 0;
  private seen = { text: '', since: Date.now() };

  constructor(private readonly terminal: AgentTerminal) {
    terminal.onInput((data) => {
      // After an Enter the draft is gone, but the screen stays the same until the agent has read the key.
      if (this.draft > 0) this.seen.since = Date.now();
      this.draft = draftAfter(this.draft, data);
    });
  }

  busy(): boolean {
    const text = this.terminal.view().lines.join('\n').trim();
    if (text !== this.seen.text) this.seen = { text, since: Date.now() };
    return Date.now() - this.seen.since < (text === '' ? blankMs : quietMs);
  }

  obstacle(): Phrase | undefined {
    if (this.draft > 0)
      return msg`You have unsent text in the agent's terminal. Send it, or clear it with Ctrl-U.`;
    const { lines, cursor, bracketedPaste } = this.terminal.view();
    // A line-by-line program leaves its answered questions on the screen; a TUI removes them.
    const live = bracketedPaste ? lines.join('\n').trimEnd().split('\n').slice(-12) : [lines[cursor.row]];
    return question.test(live.join('\n')) ? msg`The agent is asking something in its terminal.` : undefined;
  }

  /**
   * A dialog would take the Enter as a yes. So it is pressed only if the text shows, which proves that no dialog swallowed
   * the paste, and if no new words have come on the screen since.
   */
  submit(text: string): Promise<Delivery> {
    return this.terminal.alone(async () => {
      const { lines: before, bracketedPaste } = this.terminal.view();
      const plain = asPlainText(text);
      // Without bracketed paste each line would be a prompt of its own, and a tab would complete.
      this.terminal.write(bracketedPaste ? bracketed(plain) : asPlainText(plain.replace(/[\n\t]/g, ' ')));

      const signs = [lettersOf(plain).slice(-12), 'pasted'].filter(Boolean);
      const count = (lines: string[], sign: string) => lettersOf(lines.join('')).split(sign).length;
      const echoed = (lines: string[]) => signs.some((sign) => count(lines, sign) > count(before, sign));
      const lines = () => this.terminal.view().lines;
      const unsent = (because: Phrase): Delivery => {
        this.draft = plain.length;
        return { state: 'unconfirmed', because };
      };
      if (!(await waitUntil(() => echoed(lines()), echoMs))) {
        return unsent(
          msg`The pasted text did not show, so Enter was not pressed. Look at the agent's terminal.`,
        );
      }

      const known = new Set(wordsOf([...before, ...lines()]));
      await sleep(beforeEnterMs);
      const news = wordsOf(lines().filter((line) => !/paste/i.test(line))).filter((word) => !known.has(word));
      const asks = !question.test(plain) && this.obstacle() !== undefined;
      if (!echoed(lines()) || asks || news.some((word) => !plain.includes(word))) {
        return unsent(
          msg`Something new showed after the text was pasted, so Enter was not pressed. Look at the agent's terminal.`,
        );
      }
      this.terminal.write('\r');
      this.seen = { text: '', since: Date.now() };
      return {
        state: 'unconfirmed',
        because: msg`It was typed in, but this agent does not confirm messages.`,
      };
    });
  }

  /** TUIs stop on Escape, and some quit on Ctrl-C. A plain program knows only Ctrl-C. */
  interrupt(): void {
    this.terminal.write(this.terminal.view().bracketedPaste ? '\x1b' : '\x03');
  }
}

const wordsOf = (lines: string[]) => lines.join(' ').match(/\p{L}+/gu) ?? [];

/** Text without what wrapping and the borders of a box add. */
function lettersOf(text: string): string {
  return text.replace(/[\s|\u2500-\u259f]/g, '').toLowerCase();
}

const keys =
  /\x1b\[200~[^]*?(?:\x1b\[201~|$)|\x1b\[M[^]{3}|\x1b\[[0-?]*[ -/]*[@-~]|\x1b[\]P][^]*?(?:\x07|\x1b\\)|\x1bO?[^]|[^]/gu;

/** Enter, Ctrl-C and Ctrl-U, in the plain and the kitty encodings. */
const clears = /^(?:[\r\x03\x15]|\x1b\[(?:13|99;5|117;5)u)$/;
/** Up and Ctrl-P, which bring back an earlier prompt. */
const recalls = /^(?:\x1b[[O]A|\x10)$/;

/** How many characters the person has typed and not sent, after `input`. It errs towards there being a draft. */
export function draftAfter(length: number, input: string): number {
  for (const [key] of input.matchAll(keys)) {
    if (clears.test(key)) length = 0;
    else if (recalls.test(key)) length = Infinity;
    else if (key === '\x7f' || key === '\b') length = Math.max(0, length - 1);
    else if (key.startsWith('\x1b[200~')) length += key.replace(/\x1b\[20[01]~/g, '').length;
    else if (key >= ' ') length += 1;
  }
  return length;
}
