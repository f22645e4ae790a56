import type { ChatStatus } from '../../contract/operations/chat';
import { messageOf } from '../../model/errors';
import { within } from '../../platform/within';
import { Conversation, type BotSetting } from './conversation';
import { keepTrying } from './keep-trying';
import { redeemCode } from './link-code';
import type { Incoming } from './service';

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
    private readonly setting: BotSetting,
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
    await within(lastWordsMs, this.ended);
    this.leaveChat();
  }

  private async listen(): Promise<void> {
    const { service } = this.setting;
    const { signal } = this.listening;
    const onFailure = (error: unknown) => this.become({ state: 'failing', problem: messageOf(error) });
    const bot = await keepTrying(() => service.identify(signal), signal, onFailure);
    this.enterChat(bot);
    for (;;) {
      const updates = await keepTrying(() => service.receive(signal), signal, onFailure);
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
