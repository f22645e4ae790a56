import type { Devam } from '../../contract/devam';
import type { Language } from '../../i18n/languages';
import { messageOf } from '../../model/errors';
import type { Log } from '../../platform/log';
import { noteFocus } from './focus';
import { forwardNews } from './forward';
import { handleMessage } from './handle-message';
import { handleTap } from './handle-tap';
import { failurePost, LinkedChat, plain } from './linked-chat';
import type { Link, MemoryFile } from './memory';
import { replyPhrases } from './phrases/reply-phrases';
import type { ChatService, Incoming } from './service';
import { settleCards } from './settle-cards';

export interface BotOptions {
  service: ChatService;
  file: MemoryFile;
  /** Devam, for the person who goes by `name` in the chat. */
  visit: (name: string, language: Language | undefined) => Devam & { close(): void };
  /** Called when the status may have changed. */
  onChange: () => void;
  log: Log;
  now: () => number;
}

/** Changes come in bursts. One look at the record is made of each. */
const burstMs = 300;
/** When a look fails, as while a store cannot be read. */
const lookAgainMs = 30_000;

/** What goes on in the linked chat. One thing is done at a time, so replies and results keep their order. */
export class Conversation {
  readonly chatId: string;

  private readonly ending = new AbortController();
  private visit: ReturnType<BotOptions['visit']>;
  private chat: LinkedChat;
  private queue: Promise<unknown> = Promise.resolve();
  private nextLook: { at: number; timer: NodeJS.Timeout } | undefined;

  constructor(
    link: Link,
    private readonly setting: BotOptions,
  ) {
    const { signal } = this.ending;
    this.chatId = link.chat;
    this.visit = this.visitAs(link);
    this.chat = new LinkedChat(this.visit, link, { ...setting, signal });
    this.lookIn(burstMs);
  }

  async welcome(): Promise<void> {
    const { linked, help } = replyPhrases[this.chat.language];
    await this.inTurn(() => this.chat.post(plain(`${linked}\n\n${help}`)));
  }

  /** An update is remembered once it has been acted on. One that is cut off before that is repeated under the same id. */
  async hear(update: Incoming): Promise<void> {
    await this.inTurn(async () => {
      if (this.chat.link.handled.includes(update.id)) return;
      if (update.language && update.language !== this.chat.language) this.switchTo(update.language);
      const { chat } = this;
      const hearing = update.kind === 'tap' ? handleTap(chat, update) : handleMessage(chat, update);
      const replies = await hearing.catch((error: unknown) => [failurePost(error, chat.language)]);
      chat.remember({
        handled: [...chat.link.handled, update.id],
        owed: [...(chat.link.owed ?? []), ...replies],
      });
      await chat.postOwed();
    });
    this.lookIn(burstMs);
  }

  close(): void {
    this.ending.abort();
    this.visit.close();
    clearTimeout(this.nextLook?.timer);
  }

  private visitAs({ name, language }: Link): typeof this.visit {
    const visit = this.setting.visit(name, language);
    visit.onEvent(() => this.lookIn(burstMs));
    return visit;
  }

  /** A caller says its language once, so another language takes another visit. */
  private switchTo(language: Language): void {
    this.chat.remember({ language });
    this.visit.close();
    this.visit = this.visitAs(this.chat.link);
    this.chat = new LinkedChat(this.visit, this.chat.link, { ...this.setting, signal: this.ending.signal });
  }

  private lookIn(ms: number): void {
    const at = performance.now() + ms;
    if (this.ending.signal.aborted || (this.nextLook && this.nextLook.at <= at)) return;
    clearTimeout(this.nextLook?.timer);
    this.nextLook = { at, timer: setTimeout(() => void this.look(), ms).unref() };
  }

  private async look(): Promise<void> {
    const looked = await this.inTurn(async () => {
      this.nextLook = undefined;
      await this.chat.postOwed();
      const { devam } = this.chat;
      const [{ needsYou, focus }, approvals] = await Promise.all([
        devam.call('overview', {}),
        devam.call('approval.list', {}),
      ]);
      noteFocus(this.chat, focus);
      await settleCards(this.chat, { needsYou, approvals });
      const dueInMs = await forwardNews(this.chat, { needsYou, approvals });
      if (dueInMs !== undefined) this.lookIn(dueInMs);
    });
    if (!looked) this.lookIn(lookAgainMs);
  }

  /** Resolves to whether the step was done. */
  private inTurn(step: () => Promise<void>): Promise<boolean> {
    const { signal } = this.ending;
    const done = this.queue.then(async () => {
      try {
        signal.throwIfAborted();
        await step();
        return true;
      } catch (error) {
        if (!signal.aborted) this.setting.log.warn(`The linked chat missed something: ${messageOf(error)}`);
        return false;
      }
    });
    this.queue = done;
    return done;
  }
}
