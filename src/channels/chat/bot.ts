import { createHash } from 'node:crypto';
import type { ChatStatus } from '../../contract/operations/chat';
import type { Text } from '../../i18n/phrase';
import { textOf } from '../../model/errors';
import { withTimeout } from '../../platform/clock';
import { newId, sameToken } from '../../platform/ids';
import { Conversation, type BotOptions } from './conversation';
import { retryWithBackoff, type Incoming, type IncomingMessage } from './service';
import type { StateFile } from './state';

/** Enough to finish a reply, and well within what a window waits for a takeover. The next owner does the rest. */
const shutdownMs = 3000;

/** Listens with one token. It ignores everything but the linked chat and the link code. */
export class Bot {
  health: Pick<ChatStatus, 'state' | 'bot'> & { problem?: Text } = { state: 'connecting' };
  /** Resolves once the service has first answered, or failed to. */
  readonly firstResponse: Promise<void>;

  private readonly listening = new AbortController();
  private readonly ended: Promise<void>;
  private markResponded!: () => void;
  private conversation: Conversation | undefined;

  /** It starts once `after` resolves, as two listeners would push each other out. */
  constructor(
    private readonly options: BotOptions,
    after: Promise<unknown>,
  ) {
    this.firstResponse = new Promise((resolve) => (this.markResponded = resolve));
    this.ended = after
      .then(() => this.listen())
      .catch((error: unknown) => this.setHealth({ state: 'refused', problem: textOf(error) }))
      .finally(() => this.leaveChat());
  }

  linkUrl(bot: string, code: string): string {
    return this.options.service.linkUrl(bot, code);
  }

  leaveChat(): void {
    this.conversation?.close();
    this.conversation = undefined;
  }

  async stop(): Promise<void> {
    this.listening.abort();
    await withTimeout(shutdownMs, this.ended);
    this.leaveChat();
  }

  private async listen(): Promise<void> {
    const { service } = this.options;
    const { signal } = this.listening;
    const onFailure = (error: unknown) => this.setHealth({ state: 'failing', problem: textOf(error) });
    const bot = await retryWithBackoff(() => service.identify(signal), signal, onFailure);
    this.enterChat(bot);
    for (;;) {
      const updates = await retryWithBackoff(() => service.receive(signal), signal, onFailure);
      this.setHealth({ state: 'connected', bot });
      for (const update of updates) {
        signal.throwIfAborted();
        await this.handle(update, bot);
      }
    }
  }

  private async handle(update: Incoming, bot: string): Promise<void> {
    const { file, now, onChange } = this.options;
    if (update.kind === 'said' && redeemCode(file, update, { bot, now: now() })) {
      this.enterChat(bot);
      onChange();
      await this.conversation?.welcome();
    } else if (update.chat === this.conversation?.chatId) {
      await this.conversation.handle(update);
    }
  }

  private enterChat(bot: string): void {
    this.leaveChat();
    const { link } = this.options.file.get();
    if (link?.bot === bot) this.conversation = new Conversation(link, this.options);
  }

  private setHealth(health: Bot['health']): void {
    const { state, problem } = this.health;
    if (
      this.listening.signal.aborted ||
      (health.state === state && String(health.problem) === String(problem))
    )
      return;
    this.health = { bot: this.health.bot, ...health };
    if (health.problem) this.options.log.warn(String(health.problem));
    this.markResponded();
    this.options.onChange();
  }
}

/** Time to find the phone, and little for anyone who saw the screen. */
const lifetimeMs = 10 * 60 * 1000;

/** The code is too long to guess, so wrong ones need no counting, and strangers cannot use it up. */
export function issueCode(file: StateFile, now: number): { code: string; expiresAt: number } {
  const code = newId();
  const expiresAt = now + lifetimeMs;
  file.set({ ...file.get(), code: { hash: hashOf(code), expiresAt } });
  return { code, expiresAt };
}

/** Links the chat that `incoming` came from, in place of any other, if it holds the code. */
export function redeemCode(
  file: StateFile,
  incoming: IncomingMessage,
  { bot, now }: { bot: string; now: number },
): boolean {
  const { code } = file.get();
  const given = incoming.text?.trim().split(/\s+/).at(-1) ?? '';
  if (!code || now > code.expiresAt || !sameToken(hashOf(given), code.hash)) return false;
  const nothingYet = { handled: [incoming.id], messages: [], awaited: [], told: [] };
  const { chat, sender: name, language } = incoming;
  file.set({ link: { bot, chat, name, language, at: now, ...nothingYet } });
  return true;
}

function hashOf(code: string): string {
  return createHash('sha256').update(code).digest('hex');
}
