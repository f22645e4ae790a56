import {
  chatServiceName,
  chatTokenVariable,
  type ChatLink,
  type ChatSetUp,
  type ChatStatus,
} from '../../contract/operations/chat';
import { msg, type Phrase, type Text, type WithPhrases } from '../../i18n/phrase';
import { DevamError, textOf } from '../../model/errors';
import { withTimeout } from '../../platform/clock';
import { Bot, issueCode } from './bot';
import type { BotOptions } from './conversation';
import { chatServices } from './services';
import type { StateFile } from './state';

interface ChannelOptions extends Omit<BotOptions, 'service' | 'file'> {
  /** The owner's. A token in it is used while none is given. */
  environment: NodeJS.ProcessEnv;
  openFile: () => StateFile;
}

/** How long linking waits for the service's first response. */
const firstAnswerMs = 15_000;

/** One chat service as a channel. It reads no file and makes no request until it has a token. */
export class ChatChannel implements ChatSetUp {
  private running: { token: string; bot: Bot } | undefined;
  private unusable: Text | undefined;
  private stopped: Promise<unknown> = Promise.resolve();
  private opened: StateFile | undefined;
  private given: string | undefined;
  /** The token that an earlier owner used, or that a waiting `devam serve` has. */
  private inherited: string | undefined;
  /** The person took these away, so the copies that other processes still hold must not bring them back. */
  private readonly withdrawn = new Set<string>();

  constructor(private readonly options: ChannelOptions) {
    this.listenOrReport();
  }

  get token(): string | undefined {
    return this.running?.token;
  }

  get tokenHelp(): Phrase {
    return chatServices[this.options.id].tokenHelp;
  }

  status(): WithPhrases<ChatStatus> {
    const { link } = this.file.get();
    const idle = { state: this.unusable ? 'refused' : 'off', problem: this.unusable } as const;
    const health: WithPhrases<ChatStatus> = this.running?.bot.health ?? idle;
    const isThisBot = link && (health.bot === undefined || health.bot === link.bot);
    return { ...health, linked: isThisBot ? { name: link.name, at: link.at } : undefined };
  }

  useToken(token: string | undefined): void {
    const given = token?.trim();
    if (given === undefined && this.given !== undefined) this.withdrawn.add(this.given);
    if (this.inherited && this.withdrawn.has(this.inherited)) this.inherited = undefined;
    this.listen(given);
  }

  inheritToken(token: string): void {
    if (this.running || this.inherited !== undefined || this.withdrawn.has(token)) return;
    this.inherited = token;
    this.listenOrReport();
  }

  async link(): Promise<ChatLink> {
    const { id, now } = this.options;
    const serviceName = chatServiceName(id);
    const bot = this.running?.bot;
    if (!bot)
      throw new DevamError(
        'refused',
        this.unusable ??
          msg`Devam has no ${serviceName} token. Set ${serviceName} up in VS Code, or start \`devam serve\` with ${chatTokenVariable(id)}.`,
      );
    await withTimeout(firstAnswerMs, bot.firstResponse);
    const { state, problem = msg`${serviceName} does not answer. Try again.`, bot: name } = bot.health;
    if (state !== 'connected' || !name)
      throw new DevamError(state === 'refused' ? 'refused' : 'conflict', problem);
    const { code, expiresAt } = issueCode(this.file, now());
    return { bot: name, code, expiresAt, url: bot.linkUrl(name, code) };
  }

  unlink(): void {
    this.file.set({});
    this.running?.bot.leaveChat();
    this.options.onChange();
  }

  async close(): Promise<void> {
    await Promise.all([this.stopped, this.running?.bot.stop()]);
  }

  /** For a token that no caller gave: if it is unusable, the status says so. */
  private listenOrReport(): void {
    try {
      this.listen(undefined);
    } catch (error) {
      this.unusable = textOf(error);
      this.options.log.warn(String(this.unusable));
    }
  }

  private listen(given: string | undefined): void {
    const { id, environment } = this.options;
    const token = given ?? (environment[chatTokenVariable(id)]?.trim() || this.inherited);
    const unchanged = token === this.token && this.running?.bot.health.state !== 'refused';
    const next =
      unchanged || token === undefined
        ? undefined
        : { service: chatServices[id].connect(token, environment), file: this.file };
    this.given = given;
    if (unchanged) return;
    this.stopped = Promise.all([this.stopped, this.running?.bot.stop()]);
    this.running =
      next && token ? { token, bot: new Bot({ ...this.options, ...next }, this.stopped) } : undefined;
    this.unusable = undefined;
    this.options.onChange();
  }

  private get file(): StateFile {
    return (this.opened ??= this.options.openFile());
  }
}
