import { createHash } from 'node:crypto';
import type { ChatStatus } from '../../contract/operations/chat';
import { messageOf } from '../../model/errors';
import { withTimeout } from '../../platform/clock';
import { newId, sameToken } from '../../platform/ids';
import { Conversation, type BotOptions } from './conversation';
import type { MemoryFile } from './memory';
import { retryWithBackoff, type Incoming, type Said } from './service';

/** Enough to finish a reply, and well within what a window waits for a takeover. The next owner does the rest. */
const lastWordsMs = 3000;

/** Listens with one token. It hears the linked chat and the link code, and nothing else. */
export class Bot {
  health: Omit<ChatStatus, 'linked'> = { state: 'connecting' };
  /** Resolves once the service has first answered, or failed to. */
  readonly firstHeard: Promise<void>;

  private readonly listening = new AbortController();
  private readonly ended: Promise<void>;
  private markHeard!: () => void;
  private conversation: Conversation | undefined;

  /** It starts once `after` resolves, as two listeners would push each other out. */
  constructor(
    private readonly setting: BotOptions,
    after: Promise<unknown>,
  ) {
    this.firstHeard = new Promise((resolve) => (this.markHeard = resolve));
    this.ended = after
      .then(() => this.listen())
      .catch((error: unknown) => this.become({ state: 'refused', problem: messageOf(error) }))
      .finally(() => this.leaveChat());
  }

  linkUrl(bot: string, code: string): string {
    return this.setting.service.linkUrl(bot, code);
  }

  leaveChat(): void {
    this.conversation?.close();
    this.conversation = undefined;
  }

  async stop(): Promise<void> {
    this.listening.abort();
    await withTimeout(lastWordsMs, this.ended);
    this.leaveChat();
  }

  private async listen(): Promise<void> {
    const { service } = this.setting;
    const { signal } = this.listening;
    const onFailure = (error: unknown) => this.become({ state: 'failing', problem: messageOf(error) });
    const bot = await retryWithBackoff(() => service.identify(signal), signal, onFailure);
    this.enterChat(bot);
    for (;;) {
      const updates = await retryWithBackoff(() => service.receive(signal), signal, onFailure);
      this.become({ state: 'connected', bot });
      for (const update of updates) {
        signal.throwIfAborted();
        await this.hear(update, bot);
      }
    }
  }

  private async hear(update: Incoming, bot: string): Promise<void> {
    const { file, now, onChange } = this.setting;
    if (update.kind === 'said' && redeemCode(file, update, { bot, now: now() })) {
      this.enterChat(bot);
      onChange();
      await this.conversation?.welcome();
    } else if (update.chat === this.conversation?.chatId) {
      await this.conversation.hear(update);
    }
  }

  private enterChat(bot: string): void {
    this.leaveChat();
    const { link } = this.setting.file.get();
    if (link?.bot === bot) this.conversation = new Conversation(link, this.setting);
  }

  private become(health: Bot['health']): void {
    const { state, problem } = this.health;
    if (this.listening.signal.aborted || (health.state === state && health.problem === problem)) return;
    this.health = { bot: this.health.bot, ...health };
    if (health.problem) this.setting.log.warn(health.problem);
    this.markHeard();
    this.setting.onChange();
  }
}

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
