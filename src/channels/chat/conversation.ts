import pLimit from 'p-limit';
import type { Devam } from '../../contract/devam';
import type { ChatServiceId } from '../../contract/operations/chat';
import type { Language } from '../../i18n/languages';
import { messageOf } from '../../model/errors';
import type { Log } from '../../platform/log';
import { noteFocus } from './focus';
import { forwardNews } from './forward';
import { handleMessage, helpText } from './handle-message';
import { handleTap } from './handle-tap';
import { failurePost, LinkedChat, plain } from './linked-chat';
import type { ChatService, Incoming } from './service';
import { settleCards } from './settle-cards';
import type { Link, Outgoing, StateFile } from './state';

export interface BotOptions {
  id: ChatServiceId;
  service: ChatService;
  file: StateFile;
  /** Connects to Devam as the person who has this name in the chat. */
  connect: (name: string, language: Language | undefined) => Devam & { close(): void };
  /** Called when the status may have changed. */
  onChange: () => void;
  log: Log;
  now: () => number;
}

/** Changes come in bursts, and one sync covers a burst. */
const burstMs = 100;
/** How long after a failed sync, as while a store cannot be read, the next one starts. */
const retryMs = 30_000;

/** Handles the linked chat's updates and keeps it in sync with the record, one step at a time so that posts keep their order. */
export class Conversation {
  readonly chatId: string;

  private readonly ending = new AbortController();
  private connection: ReturnType<BotOptions['connect']>;
  private chat: LinkedChat;
  private readonly queue = pLimit(1);
  private nextSync: { at: number; timer: NodeJS.Timeout } | undefined;

  constructor(
    link: Link,
    private readonly options: BotOptions,
  ) {
    this.chatId = link.chat;
    this.connection = this.connectAs(link);
    this.chat = this.chatFor(link);
    this.syncIn(burstMs);
  }

  async welcome(): Promise<void> {
    const { t } = this.chat;
    await this.enqueue(() => this.chat.post(plain(`${t`This chat is linked to Devam.`}\n\n${helpText(t)}`)));
  }

  /** An update is remembered once it has been acted on. One that is cut off before that is repeated under the same id. */
  async handle(update: Incoming): Promise<void> {
    await this.enqueue(async () => {
      if (this.chat.link.handled.includes(update.id)) return;
      if (update.language && update.language !== this.chat.link.language) this.switchTo(update.language);
      const { chat } = this;
      const handling = update.kind === 'tap' ? handleTap(chat, update) : handleMessage(chat, update);
      const replies = await handling.catch((error: unknown) => [failurePost(error, chat.t)]);
      await this.reply(replies, { handled: [...chat.link.handled, update.id] });
    });
    this.syncIn(burstMs);
  }

  close(): void {
    this.ending.abort();
    this.connection.close();
    clearTimeout(this.nextSync?.timer);
  }

  private connectAs({ name, language }: Link): typeof this.connection {
    const connection = this.options.connect(name, language);
    connection.onEvent(({ type }) => type === 'changed' && this.syncIn(burstMs));
    return connection;
  }

  private chatFor(link: Link): LinkedChat {
    return new LinkedChat(this.connection, link, {
      ...this.options,
      signal: this.ending.signal,
      replyLater: (replies) =>
        void replies
          .catch((error: unknown) => [failurePost(error, this.chat.t)])
          .then((posts) => this.enqueue(() => this.reply(posts))),
    });
  }

  /** Replies are saved first, so that they outlive a restart. `change` is saved with them. */
  private async reply(posts: Outgoing[], change: Partial<Link> = {}): Promise<void> {
    this.chat.save({ ...change, owed: [...(this.chat.link.owed ?? []), ...posts] });
    await this.chat.postOwed();
  }

  /** A connection has one language, so a new language needs a new connection. */
  private switchTo(language: Language): void {
    this.chat.save({ language });
    this.connection.close();
    this.connection = this.connectAs(this.chat.link);
    this.chat = this.chatFor(this.chat.link);
  }

  private syncIn(ms: number): void {
    const at = performance.now() + ms;
    if (this.ending.signal.aborted || (this.nextSync && this.nextSync.at <= at)) return;
    clearTimeout(this.nextSync?.timer);
    this.nextSync = { at, timer: setTimeout(() => void this.sync(), ms).unref() };
  }

  private async sync(): Promise<void> {
    const synced = await this.enqueue(async () => {
      this.nextSync = undefined;
      await this.chat.postOwed();
      const { devam } = this.chat;
      const [{ needsYou, focus }, approvals] = await Promise.all([
        devam.call('overview', {}),
        devam.call('approval.list', {}),
      ]);
      noteFocus(this.chat, focus);
      await settleCards(this.chat, { needsYou, approvals });
      const dueInMs = await forwardNews(this.chat, { needsYou, approvals });
      if (dueInMs !== undefined) this.syncIn(dueInMs);
    });
    if (!synced) this.syncIn(retryMs);
  }

  /** Resolves to whether the step was done. */
  private enqueue(step: () => Promise<void>): Promise<boolean> {
    const { signal } = this.ending;
    return this.queue(async () => {
      try {
        signal.throwIfAborted();
        await step();
        return true;
      } catch (error) {
        if (!signal.aborted) this.options.log.warn(`A step in the linked chat failed: ${messageOf(error)}`);
        return false;
      }
    });
  }
}
