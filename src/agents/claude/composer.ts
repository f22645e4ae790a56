import type { AgentTerminal } from '../adapter';
import { keysIn } from './keys';
import type { Monitor } from './monitor';
import { essence } from './prompt-text';
import { composerOf, textAtCursor } from './screen';
import type { Turns } from './turns';

/** How much of the composer's end is compared with a message's. */
const tailLength = 24;

/**
 * Judges what is in Claude Code's composer. The screen usually tells. Where it cannot (no colours, screen reader mode,
 * a new layout), the composer counts as empty only if nothing has gone into it since the last prompt.
 */
export class Composer {
  /** When the person last pressed a key. */
  keyAt = 0;
  private filledAt = 0;
  private recognised = false;

  constructor(
    private readonly terminal: AgentTerminal,
    private readonly monitor: Monitor,
    private readonly turns: Turns,
  ) {
    terminal.onInput((input) => {
      const keys = keysIn(input);
      if (!keys) return;
      this.keyAt = Date.now();
      const answersOpeningQuestion = keys === '\r' && !monitor.hasBeenReady;
      this.filledAt = answersOpeningQuestion ? 0 : this.keyAt;
    });
  }

  obstacle(): string | undefined {
    const seen = this.look();
    if (seen === 'empty') return undefined;
    if (seen === 'absent') return 'Claude Code is not at its prompt. Close what is open in its terminal.';
    if (seen !== 'draft' && this.filledAt <= this.turns.promptedAt) return undefined;
    return seen === 'unreadable'
      ? "Devam cannot tell whether there is unsent text in Claude Code's terminal. Send your next prompt there."
      : "There is unsent text in Claude Code's terminal. Send or clear it.";
  }

  /** Devam has pasted, or pressed an Esc that may hand a prompt back. */
  noteFilled(): void {
    this.filledAt = Date.now();
  }

  get hasDraft(): boolean {
    return this.look() === 'draft';
  }

  /** Whether the screen shows the end of `prompt`, or the label of a folded paste, at the cursor. */
  holds(prompt: string): boolean {
    if (!['draft', 'unreadable'].includes(this.look())) return false;
    const shown = essence(textAtCursor(this.terminal.view()));
    const tail = essence(prompt.slice(-tailLength * 100)).slice(-tailLength);
    return shown.endsWith(tail) || /\[Pastedtext[^\]]*\]$/.test(shown);
  }

  private look() {
    const view = this.terminal.view();
    const seen = composerOf(view);
    this.recognised ||= seen !== 'absent';
    return seen === 'absent' && !this.recognised && view.bracketedPaste ? 'unreadable' : seen;
  }
}
