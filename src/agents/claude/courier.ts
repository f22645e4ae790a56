import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentTerminal, Delivery } from '../adapter';
import type { Monitor } from './monitor';
import { asPrompt, essence, noteOnTabs, pastesOf } from './prompt-text';
import { composerOf, composerText, shows } from './screen';
import type { Turns } from './turns';

const pollMs = 20;
/** A key that the person has just pressed may not be on the screen yet. */
const echoMs = 300;
/** The screen is judged only once it has stopped changing for a few frames. */
const stillMs = 60;
/** The largest paste takes seconds on a busy machine. The person's keys wait meanwhile. */
const pasteMs = 30_000;
/** The person's own start-up hooks and MCP servers come between Enter and the prompt's hook. */
const confirmMs = 60_000;
/** How long an interrupt is watched for the prompt that Claude Code hands back. */
const interruptMs = 3000;
/** In vim mode the first Esc only leaves insert mode. A second one sooner than this would be read with it. */
const escapeMs = 200;
/** How much of the composer's end is compared with the message's. */
const tailLength = 24;

const unconfirmed = (because: string): Delivery => ({ state: 'unconfirmed', because });

/** All that Devam types into Claude Code. Enter is pressed only on a composer that is seen to hold our text. */
export class Courier {
  private inputAt = 0;
  private outputAt = 0;
  private closed = false;

  constructor(
    private readonly terminal: AgentTerminal,
    private readonly monitor: Monitor,
    private readonly turns: Turns,
  ) {
    terminal.onInput(() => (this.inputAt = Date.now()));
    terminal.onOutput(() => (this.outputAt = Date.now()));
  }

  obstacle(): string | undefined {
    switch (composerOf(this.terminal.view()).kind) {
      case 'draft':
        return "There is unsent text in Claude Code's terminal. Send or clear it.";
      case 'absent':
        return 'Claude Code is not at its prompt. Close what is open in its terminal.';
      case 'empty':
        return undefined;
    }
  }

  async deliver(text: string): Promise<Delivery> {
    let arrived = false;
    const prompt = asPrompt(text);
    const submit = async () => {
      await this.until(() => Date.now() - this.inputAt > echoMs, echoMs);
      if (!this.clear()) return 'blocked';
      this.turns.expect({ prompt, note: noteOnTabs(text), arrived: () => (arrived = true) });
      return this.submit(prompt);
    };

    // Something can come in the way after the keeper has asked. Nothing is typed yet, so it is waited out.
    let result = await this.terminal.alone(submit);
    while (result === 'blocked' && (await this.until(() => this.clear(), Infinity, echoMs))) {
      result = await this.terminal.alone(submit);
    }
    if (result === 'blocked') return unconfirmed('Claude Code ended before the message could be typed.');
    if (result === 'pasted') return unconfirmed('It was typed but not sent. Look in the terminal.');
    if (await this.until(() => arrived, confirmMs)) return { state: 'delivered' };
    return unconfirmed('Claude Code did not confirm it. Look in the terminal before you send it again.');
  }

  /** At rest Esc would open the rewind menu or clear a draft, so it is pressed only on work in progress. */
  async interrupt(): Promise<void> {
    await this.terminal.alone(async () => {
      this.monitor.look();
      if (!this.turns.open && this.monitor.activity !== 'working') return;
      const before = composerOf(this.terminal.view()).kind;
      const inserting = shows(this.terminal.view(), /-- INSERT --/);
      if (inserting) {
        this.terminal.write('\x1b');
        await sleep(escapeMs);
      }
      this.terminal.write('\x1b');

      // An early Esc puts the prompt back in the composer, where it would block every later message.
      const rested = await this.until(() => this.monitor.activity === 'idle', interruptMs);
      if (rested && before === 'empty' && composerOf(this.terminal.view()).kind === 'draft') {
        this.terminal.write('\x03');
      }
    });
  }

  close(): void {
    this.closed = true;
  }

  private async submit(prompt: string): Promise<'pasted' | 'sent'> {
    const tail = essence(prompt.slice(-1000)).slice(-tailLength);
    const ready = () => this.holds(tail) && Date.now() - this.outputAt > stillMs && this.resting();
    this.terminal.write(pastesOf(prompt));
    await this.until(() => ready() || this.monitor.activity === 'waiting', pasteMs);
    if (!this.holds(tail) || !this.resting()) return 'pasted';
    this.terminal.write('\r');

    // Claude Code answers the first Enter by taking invisible characters out, says so, and waits for another.
    const review = () => shows(this.terminal.view(), /invisible character.*enter to send/i);
    await this.until(() => !this.holds(tail) || (review() && ready()), pasteMs);
    if (review() && ready()) this.terminal.write('\r');
    return 'sent';
  }

  private holds(tail: string): boolean {
    const view = this.terminal.view();
    const shown = essence(composerText(view));
    return composerOf(view).kind === 'draft' && (shown.endsWith(tail) || /\[Pastedtext[^\]]*\]/.test(shown));
  }

  private clear(): boolean {
    return this.resting() && this.obstacle() === undefined;
  }

  private resting(): boolean {
    this.monitor.look();
    return !this.closed && this.monitor.resting;
  }

  private async until(condition: () => boolean, limitMs: number, everyMs = pollMs): Promise<boolean> {
    for (const end = Date.now() + limitMs; !condition(); await sleep(everyMs)) {
      if (this.closed || Date.now() > end) return false;
    }
    return true;
  }
}
