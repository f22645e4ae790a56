import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentTerminal, Delivery } from '../adapter';
import type { Composer } from './composer';
import type { Monitor } from './monitor';
import { asPrompt, noteOnTabs, pastesOf } from './prompt-text';
import { shows } from './screen';
import type { Turns } from './turns';

const pollMs = 20;
/** A key that the person has just pressed may not be on the screen yet. */
const echoMs = 300;
/** Enter waits until the screen has stopped changing for a few frames. */
const stillMs = 60;
/** Emoji and right-to-left text are not drawn as they are written. Such a paste is whole once the screen rests. */
const restMs = 500;
/** The largest paste takes seconds on a busy machine. The person's keys wait meanwhile. */
const pasteMs = 30_000;
/** The person's own start-up hooks and MCP servers come between Enter and the prompt's hook. */
const confirmMs = 60_000;
/** How long Claude Code is watched for its reaction to one key. */
const reactionMs = 3000;
/** In vim mode the first Esc only leaves insert mode. A second one sooner than this would be read with it. */
const escapeMs = 200;

const unconfirmed = (because: string): Delivery => ({ state: 'unconfirmed', because });

/** All that Devam types into Claude Code. Enter is pressed once, on a composer that is seen to hold our text. */
export class Courier {
  private outputAt = 0;
  private closed = false;

  constructor(
    private readonly parts: { terminal: AgentTerminal; composer: Composer; monitor: Monitor; turns: Turns },
  ) {
    parts.terminal.onOutput(() => (this.outputAt = Date.now()));
  }

  async deliver(text: string): Promise<Delivery> {
    const { terminal, composer, turns } = this.parts;
    const prompt = asPrompt(text);
    let arrived = false;
    const attempt = async () => {
      await this.until(() => Date.now() - composer.keyAt > echoMs, echoMs);
      if (!this.clear()) return 'blocked';
      turns.expect({ prompt, note: noteOnTabs(text), arrived: () => (arrived = true) });
      return this.submit(prompt, () => arrived);
    };

    // Something can come in the way after the keeper has asked. Nothing is typed yet, so it is waited out.
    let result = await terminal.alone(attempt);
    while (result === 'blocked' && (await this.until(() => this.clear(), Infinity, echoMs))) {
      result = await terminal.alone(attempt);
    }
    if (result === 'blocked') return unconfirmed('Claude Code ended before the message could be typed.');
    if (result === 'pasted') return unconfirmed('It was typed but not sent. Look in the terminal.');
    if (await this.until(() => arrived, confirmMs)) return { state: 'delivered' };
    return unconfirmed('Claude Code did not confirm it. Look in the terminal before you send it again.');
  }

  /** At rest Esc would open the rewind menu or clear a draft, so it is pressed only on work in progress. */
  async interrupt(): Promise<void> {
    const { terminal, composer, monitor, turns } = this.parts;
    await terminal.alone(async () => {
      monitor.look();
      if (!turns.open && monitor.activity !== 'working') return;
      const wasEmpty = composer.obstacle() === undefined;
      if (shows(terminal.view(), /-- INSERT --/)) {
        terminal.write('\x1b');
        await sleep(escapeMs);
      }
      terminal.write('\x1b');
      composer.noteFilled();

      // An early Esc puts the prompt back in the composer, where it would block every later message.
      const rested = await this.until(() => monitor.activity === 'idle', reactionMs);
      if (rested && wasEmpty && composer.hasDraft) terminal.write('\x03');
    });
  }

  close(): void {
    this.closed = true;
  }

  private async submit(prompt: string, arrived: () => boolean): Promise<'pasted' | 'sent'> {
    const { terminal, composer, monitor } = this.parts;
    const stillFor = (ms: number) => Date.now() - this.outputAt > ms;
    terminal.write(pastesOf(prompt));
    composer.noteFilled();

    // The composer was empty and the keys are held, so a draft is ours even where its end cannot be made out.
    const pasted = () => composer.holds(prompt) || (composer.hasDraft && stillFor(restMs));
    await this.until(() => pasted() || monitor.activity === 'waiting', pasteMs);
    await this.until(() => stillFor(stillMs), reactionMs);
    if (!this.resting() || !(composer.hasDraft || composer.holds(prompt))) return 'pasted';
    terminal.write('\r');
    // Keys that came right behind the Enter could be read as part of the prompt.
    await this.until(arrived, reactionMs);
    return 'sent';
  }

  private clear(): boolean {
    return this.resting() && this.parts.composer.obstacle() === undefined;
  }

  private resting(): boolean {
    this.parts.monitor.look();
    return !this.closed && this.parts.monitor.resting;
  }

  private async until(condition: () => boolean, limitMs: number, everyMs = pollMs): Promise<boolean> {
    const end = Date.now() + limitMs;
    while (!condition()) {
      if (this.closed || Date.now() > end) return false;
      await sleep(everyMs);
    }
    return true;
  }
}
