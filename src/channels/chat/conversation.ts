import { messageOf } from '../../model/errors';
import type { BotSetting } from './bot';
import { forward } from './forward';
import { hearTap } from './hear-tap';
import { hearWords } from './hear-words';
import { failurePost, LinkedChat, plain } from './linked-chat';
import type { Link } from './memory';
import { help } from './posts/status-post';
import type { Incoming } from './service';
import { settleCards } from './settle-cards';

/** Changes come in bursts. One look at the record is made of each. */
const burstMs = 300;
/** When a look fails, as while a store cannot be read. */
const lookAgainMs = 30_000;

/** What goes on in the linked chat. One thing is done at a time, so replies and results keep their order. */
export class Conversation {
  readonly chatId: string;

  private readonly ending = new AbortController();
  private readonly chat: LinkedChat;
  private queue: Promise<unknown> = Promise.resolve();
  private nextLook: { at: number; timer: NodeJS.Timeout } | undefined;

  constructor(
    link: Link,
    private readonly setting: BotSetting,
  ) {
    const { signal } = this.ending;
    const devam = setting.visit(link.name);
    signal.addEventListener('abort', () => devam.close());
    devam.onEvent(() => this.lookIn(burstMs));
    this.chatId = link.chat;
    this.chat = new LinkedChat(devam, link, { ...setting, signal });
    this.lookIn(burstMs);
  }

  async welcome(): Promise<void> {
    await this.inTurn(() => this.chat.post(plain(`This chat is linked to Devam.\n\n${help}`)));
  }

  /** An update is remembered once it has been acted on. One that is cut off before that is repeated under the same id. */
  async hear(update: Incoming): Promise<void> {
    const { chat } = this;
    await this.inTurn(async () => {
      if (chat.link.handled.includes(update.id)) return;
      const hearing = update.kind === 'tap' ? hearTap(chat, update) : hearWords(chat, update);
      const replies = await hearing.catch((error: unknown) => [failurePost(error)]);
      chat.remember({ handled: [...chat.link.handled, update.id] });
      for (const reply of replies) await chat.post(reply);
    });
    this.lookIn(burstMs);
  }

  close(): void {
    this.ending.abort();
    clearTimeout(this.nextLook?.timer);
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
      const { devam } = this.chat;
      const [{ needsYou }, approvals] = await Promise.all([
        devam.call('overview', {}),
        devam.call('approval.list', {}),
      ]);
      await settleCards(this.chat, { needsYou, approvals });
      const dueInMs = await forward(this.chat, { needsYou, approvals });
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
