import { setTimeout as sleep } from 'node:timers/promises';
import { msg } from '../../i18n/phrase';
import { textOfParts, type MessagePart } from '../../model/message';
import { withTimeout } from '../../platform/clock';
import type { AgentHost, Delivery } from '../adapter';
import { waitUntil } from '../paste';
import type { Composer } from './composer';
import { chatKeys } from './keys';
import type { Monitor } from './monitor';
import { asCommand, asMention, asPrompt, keystrokesOf, noteOnTabs } from './prompt-text';
import type { PromptTracker } from './prompts';
import { screenMatches } from './screen';
import type { TurnTracker } from './turns';

/** A key that the person has just pressed may not be on the screen yet. */
const echoMs = 300;
/** Claude Code has read a paste once it has drawn nothing for a few frames. */
const stillMs = 100;
/** The largest paste takes seconds on a busy machine. */
const pasteMs = 30_000;
/** The person's own start-up hooks and MCP servers come between the submit key and the prompt's hook. */
const confirmMs = 60_000;
/** How long Claude Code is watched for its reaction to one key. */
const reactionMs = 3000;
/** How long it may take to come to rest, on a busy machine. */
const stopMs = 15_000;
/** In vim mode the first Esc only leaves insert mode. A second one sooner than this would be read with it. */
const escapeMs = 200;

const notConfirmed: Delivery = {
  state: 'unconfirmed',
  because: msg`Claude Code did not confirm it. Look in the terminal before you send it again.`,
};
const noSubmitKey = msg`Claude Code's keybindings.json leaves no key for chat:submit that Devam can press. Bind one, such as ctrl+s.`;

/**
 * All that Devam types into Claude Code. A message goes into an empty composer and is submitted once, while Claude Code
 * says that it has no dialog open. Whether it arrived is for Claude Code to say, not its screen.
 */
export class MessageSender {
  private actions = 0;
  private outputAt = 0;
  private closed = false;

  constructor(
    private readonly parts: {
      host: AgentHost;
      composer: Composer;
      monitor: Monitor;
      prompts: PromptTracker;
      turns: TurnTracker;
    },
  ) {
    parts.host.terminal.onOutput(() => (this.outputAt = Date.now()));
  }

  /** It is using the composer, so nothing else may. */
  get isBusy(): boolean {
    return this.actions > 0;
  }

  /** `steerable` puts it into the running turn, where Claude Code reads it after its next tool call. */
  deliver(parts: MessagePart[], when: 'resting' | 'steerable'): Promise<Delivery> {
    return this.busyWith(() => this.submit(parts, when));
  }

  private async submit(parts: MessagePart[], when: 'resting' | 'steerable'): Promise<Delivery> {
    const { host, composer, monitor, prompts } = this.parts;
    const { submit, newline } = chatKeys(monitor.configDirectory);
    if (!submit) return { state: 'refused', because: noSubmitKey };

    const [text, isCommand] = [textOfParts(parts, asMention), parts[0]?.type === 'command'];
    const ready = () => {
      monitor.poll();
      return !this.closed && monitor[when];
    };
    let typedAt = 0;
    const message = await host.terminal.alone(async () => {
      await this.until(() => Date.now() - composer.keyAt > echoMs, echoMs);
      if (!ready() || composer.obstacle()) return undefined;
      const prompt = isCommand
        ? asCommand(text)
        : asPrompt([...monitor.takeUnhookedContext(), text].join('\n\n'));
      typedAt = Date.now();
      const expected = prompts.expect({
        prompt,
        isCommand,
        note: noteOnTabs(text),
        alone: () => composer.keyAt < typedAt,
      });
      await this.paste(keystrokesOf(prompt, newline), when);
      // If the turn ended meanwhile, the message begins the next one.
      if (!ready() && !monitor.resting) return { expected, submitted: false };
      host.terminal.write(submit);
      // Keys that came right behind could be read as part of the prompt.
      await this.until(() => expected.heard, reactionMs);
      return { expected, submitted: true };
    });

    if (!message) return { state: 'deferred' };
    if (!message.submitted) {
      const because = msg`It was typed, but Claude Code became busy before it could be sent. Look in the terminal.`;
      return { state: 'unconfirmed', because };
    }
    if (!(await this.until(() => message.expected.heard, confirmMs))) return notConfirmed;
    // Of a prompt that a hook blocks in mid-turn, Claude Code says nothing.
    const verdict = message.expected.delivery;
    const delivery = (await (when === 'resting' ? verdict : withTimeout(stopMs, verdict))) ?? notConfirmed;
    if (delivery.state === 'refused') await this.clearReturnedPrompt(typedAt);
    return delivery;
  }

  interrupt(): Promise<void> {
    return this.busyWith(async () => {
      const emptyAt = await this.parts.host.terminal.alone(() => this.pressCancel());
      if (emptyAt) await this.clearReturnedPrompt(emptyAt);
    });
  }

  close(): void {
    this.closed = true;
  }

  /**
   * At rest Esc would open the rewind menu or clear a draft, so it is pressed only on work in progress. Returns the time
   * if it was pressed on an empty composer.
   */
  private async pressCancel(): Promise<number | undefined> {
    const { host, composer, monitor, turns } = this.parts;
    const wasEmpty = monitor.activity !== 'waiting' && (await composer.read()) === 'empty';
    monitor.poll();
    if (!turns.open && monitor.activity !== 'working') return undefined;
    const { cancel = '\x1b' } = monitor.activity === 'waiting' ? {} : chatKeys(monitor.configDirectory);
    if (cancel === '\x1b' && screenMatches(host.terminal.view(), /-- INSERT --/)) {
      host.terminal.write(cancel);
      await sleep(escapeMs);
    }
    host.terminal.write(cancel);
    composer.noteFilled();
    return wasEmpty ? Date.now() : undefined;
  }

  /** Resolves once Claude Code has read the keystrokes, so that what it says of its state next is still true at the submit key. */
  private async paste(keystrokes: string, when: 'resting' | 'steerable'): Promise<void> {
    const { host, composer } = this.parts;
    const writtenAt = Date.now();
    host.terminal.write(keystrokes);
    composer.noteFilled();
    await this.until(() => this.outputAt > writtenAt, reactionMs);
    // During a turn its spinner never lets the screen rest.
    const quietSince = () => (when === 'resting' ? this.outputAt : writtenAt);
    await this.until(() => !host.terminal.isWriting && Date.now() - quietSince() > stillMs, pasteMs);
  }

  /**
   * After an early Esc, or a hook's refusal, Claude Code puts the prompt back in the composer, where it would block every
   * later message. It is left alone if the person has pressed a key since `emptyAt`.
   */
  private async clearReturnedPrompt(emptyAt: number): Promise<void> {
    const { host, composer, monitor } = this.parts;
    const touched = () => composer.keyAt >= emptyAt;
    if (!(await this.until(() => touched() || monitor.activity === 'idle', stopMs))) return;
    await host.terminal.alone(async () => {
      composer.noteFilled();
      if (touched() || (await composer.read()) === 'empty') return;
      const clearedAt = Date.now();
      composer.clear();
      await this.until(() => this.outputAt > clearedAt, reactionMs);
    });
  }

  private busyWith<T>(action: () => Promise<T>): Promise<T> {
    this.actions++;
    return action().finally(() => this.actions--);
  }

  private async until(condition: () => boolean, limitMs: number): Promise<boolean> {
    return (await waitUntil(() => this.closed || condition(), limitMs)) && condition();
  }
}
