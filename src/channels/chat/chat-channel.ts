import type { ChatSetUp, ChatStatus } from '../../contract/operations/chat';
import { DevamError, messageOf } from '../../model/errors';
import { within } from '../../platform/within';
import { Bot, type BotSetting } from './bot';
import { issueCode } from './link-code';
import type { MemoryFile } from './memory';
import type { ChatService } from './service';

interface ChannelSetting extends Omit<BotSetting, 'service' | 'file'> {
  /** "Telegram". */
  serviceName: string;
  /** Throws `bad-input` for what cannot be a token. */
  serviceFor: (token: string) => ChatService;
  openFile: () => MemoryFile;
  /** The token to use while none is given. */
  standingToken?: string;
  /** How to give a token, as a sentence. */
  tokenAdvice: string;
}

/** A service that has not answered by now is not about to, and the person is waiting. */
const firstAnswerMs = 15_000;

/** One chat service as a channel. It reads no file and makes no request until it has a token. */
export class ChatChannel implements ChatSetUp {
  private running: { token: string; bot: Bot } | undefined;
  private unusable: string | undefined;
  private stopped: Promise<unknown> = Promise.resolve();
  private opened: MemoryFile | undefined;

  constructor(private readonly setting: ChannelSetting) {
    try {
      this.useToken(undefined);
    } catch (error) {
      this.unusable = messageOf(error);
      setting.log.warn(this.unusable);
    }
  }

  status(): ChatStatus {
    const { link } = this.file.get();
    const idle = { state: this.unusable ? 'refused' : 'off', problem: this.unusable } as const;
    const health: ChatStatus = this.running?.bot.health ?? idle;
    const holds = link && (health.bot === undefined || health.bot === link.bot);
    return { ...health, linked: holds ? { name: link.name, at: link.at } : undefined };
  }

  useToken(given: string | undefined): void {
    const token = (given ?? this.setting.standingToken)?.trim();
    if (token === this.running?.token && this.running?.bot.health.state !== 'refused') return;
    const next =
      token === undefined ? undefined : { service: this.setting.serviceFor(token), file: this.file };
    this.stopped = Promise.all([this.stopped, this.running?.bot.stop()]);
    this.running =
      next && token ? { token, bot: new Bot({ ...this.setting, ...next }, this.stopped) } : undefined;
    this.unusable = undefined;
    this.setting.onChange();
  }

  async link(): ReturnType<ChatSetUp['link']> {
    const { serviceName, tokenAdvice, now } = this.setting;
    const bot = this.running?.bot;
    if (!bot)
      throw new DevamError('refused', this.unusable ?? `Devam has no ${serviceName} token. ${tokenAdvice}`);
    await within(firstAnswerMs, bot.firstHeard);
    const { state, problem = `${serviceName} does not answer. Try again.`, bot: name } = bot.health;
    if (state !== 'connected' || !name)
      throw new DevamError(state === 'refused' ? 'refused' : 'conflict', problem);
    const { code, expiresAt } = issueCode(this.file, now());
    return { bot: name, code, expiresAt, url: bot.linkUrl(name, code) };
  }

  unlink(): void {
    this.file.set({});
    this.running?.bot.leaveChat();
    this.setting.onChange();
  }

  async close(): Promise<void> {
    await Promise.all([this.stopped, this.running?.bot.stop()]);
  }

  private get file(): MemoryFile {
    return (this.opened ??= this.setting.openFile());
  }
}
