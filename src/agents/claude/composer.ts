import { msg, type Phrase } from '../../i18n/phrase';
import type { AgentTerminal } from '../adapter';
import { waitUntil } from '../paste';
import { keysIn } from './keys';
import type { Monitor } from './monitor';
import type { PromptTracker } from './prompts';
import { composerOf, type ComposerView } from './screen';

/** A terminal of this size shows the composer whole, with whatever Claude Code puts round it. */
const roomy = { columns: 60, rows: 24 };
/** How long Claude Code gets to draw its composer at that size. */
const redrawMs = 2000;
/** The terminal is not resized under a person who is typing. */
const typingMs = 700;
/** A composer that was missing at that size is looked for again this often, in case the redraw was only late. */
const retryMs = 15_000;

/**
 * Judges whether Claude Code's composer is free for a message. A terminal too small to show it is enlarged for one
 * look. Where no size helps (no colours, screen reader mode, a new layout), the composer counts as empty only if nothing
 * has gone into it since the last prompt.
 */
export class Composer {
  /** When the person last pressed a key. */
  keyAt = 0;
  private filledAt = 0;
  private recognised = false;
  private enlargedLook: { seen: ComposerView; at: number } | undefined;
  private enlarging: Promise<ComposerView> | undefined;

  constructor(
    private readonly terminal: AgentTerminal,
    private readonly monitor: Monitor,
    private readonly prompts: PromptTracker,
  ) {
    terminal.onInput((input) => {
      const keys = keysIn(input);
      if (!keys) return;
      this.keyAt = Date.now();
      this.enlargedLook = undefined;
      const answersOpeningQuestion = keys === '\r' && !monitor.hasBeenReady;
      this.filledAt = answersOpeningQuestion ? 0 : this.keyAt;
    });
  }

  obstacle(): Phrase | undefined {
    const seen = this.enlarging ? undefined : this.look();
    if (seen === undefined && Date.now() - this.keyAt > typingMs) void this.lookEnlarged();
    if (seen === 'empty') return undefined;
    if (seen === undefined) return msg`Devam is checking for unsent text in Claude Code's terminal.`;
    if (seen === 'absent' && (this.recognised || !this.terminal.view().bracketedPaste)) {
      return msg`Claude Code is not at its prompt. Close what is open in its terminal.`;
    }
    if (seen !== 'draft' && this.filledAt <= this.prompts.promptedAt) return undefined;
    return seen === 'absent'
      ? msg`Devam cannot tell whether there is unsent text in Claude Code's terminal. Send your next prompt there.`
      : msg`There is unsent text in Claude Code's terminal. Send or clear it.`;
  }

  /** Devam has pasted, or Claude Code may have handed a prompt back. */
  noteFilled(): void {
    this.filledAt = Date.now();
    this.enlargedLook = undefined;
  }

  /** Empties the composer, whatever is in it. Ctrl-C cannot be rebound, and on an empty composer only shows a hint. */
  clear(): void {
    this.terminal.write('\x03');
    this.filledAt = 0;
    this.enlargedLook = undefined;
  }

  /** What the composer holds now, at any size of terminal. */
  async read(): Promise<ComposerView> {
    return this.look() ?? this.lookEnlarged();
  }

  /** `undefined` when only a larger terminal can tell. */
  private look(): ComposerView | undefined {
    const view = this.terminal.view();
    const seen = composerOf(view);
    this.recognised ||= seen !== 'absent';
    const { columns, rows } = this.terminal.size;
    if (seen !== 'absent' || (columns >= roomy.columns && rows >= roomy.rows)) return seen;
    const last = this.enlargedLook;
    const current = last && last.at >= this.monitor.statusChangedAt;
    return current && (last.seen !== 'absent' || Date.now() - last.at < retryMs) ? last.seen : undefined;
  }

  private lookEnlarged(): Promise<ComposerView> {
    const seenNow = () => composerOf(this.terminal.view());
    return (this.enlarging ??= this.terminal.enlarged(roomy, async () => {
      await waitUntil(() => seenNow() !== 'absent', redrawMs);
      const seen = seenNow();
      this.recognised ||= seen !== 'absent';
      this.enlargedLook = { seen, at: Date.now() };
      this.enlarging = undefined;
      return seen;
    }));
  }
}
