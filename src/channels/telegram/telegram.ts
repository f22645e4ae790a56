import type { Api } from 'grammy/web';
import { setTimeout as sleep } from 'node:timers/promises';
import { msg } from '../../i18n/phrase';
import { DevamError, hasCode } from '../../model/errors';
import type {
  Button,
  ChatFile,
  ChatService,
  ChatServiceDefinition,
  Incoming,
  Post,
  Tap,
} from '../chat/service';
import { failureOf, incomingIn, isRefusal, keyboardOf, textMessageOf } from './convert';

export const telegram: ChatServiceDefinition = {
  tokenHelp: msg`In Telegram, send /newbot to [@BotFather](https://t.me/BotFather), name your bot, and paste the token that it gives you.`,
  connect: (token, { DEVAM_TELEGRAM_API }) => new Telegram(token, DEVAM_TELEGRAM_API || undefined),
};

/** Short enough for proxies that drop quiet connections. */
const pollSeconds = 25;
/** A connection that died while the laptop slept gives no sign but silence. */
const requestSeconds = pollSeconds + 15;

const albumMs = 1000;
/** Enough for the largest attachment on a slow line. */
const downloadMs = 5 * 60_000;

type Signal = Parameters<Api['getMe']>[0];

/** The Bot API, by long polling. */
class Telegram implements ChatService {
  readonly messageLength = 4096;

  private readonly api: Promise<Api>;
  private readonly apiRoot: string;
  private readonly botId: string;
  private offset: number | undefined;
  private polling = false;

  /** `apiRoot` is for a Bot API server of one's own. */
  constructor(
    private readonly token: string,
    apiRoot: string | undefined,
  ) {
    const botId = /^(\d{1,20}):[\w-]+$/.exec(token)?.[1];
    if (!botId)
      throw new DevamError(
        'bad-input',
        msg`That is not a Telegram bot token. @BotFather gives one like 123456:ABC-DEF1234.`,
      );
    if (apiRoot !== undefined && !(/^https?:\/\//.test(apiRoot) && URL.canParse(apiRoot)))
      throw new DevamError(
        'bad-input',
        msg`DEVAM_TELEGRAM_API is not an http or https address. Mend it or unset it.`,
      );
    this.botId = botId;
    this.apiRoot = apiRoot?.replace(/\/+$/, '') ?? 'https://api.telegram.org';
    const options = { apiRoot: this.apiRoot, timeoutSeconds: requestSeconds };
    // grammY's Node build finds abort signals by class name, which bundling changes. Its web build uses Node's `fetch`.
    this.api = import('grammy/web').then(({ Api }) => new Api(token, options));
  }

  async identify(signal: AbortSignal): Promise<string> {
    return (await this.call((api, abort) => api.getMe(abort), signal)).username;
  }

  linkUrl(bot: string, code: string): string {
    return `https://t.me/${bot}?start=${code}`;
  }

  /**
   * The offset is sent once, to confirm, and never kept: after a quiet week Telegram numbers its updates anew, and an
   * old offset could discard them. The first call, and one after an outage, answer at once to show that all is well.
   */
  async receive(signal: AbortSignal): Promise<Incoming[]> {
    const timeout = this.polling ? pollSeconds : 0;
    const request = { offset: this.offset, timeout, allowed_updates: ['message', 'callback_query'] as const };
    let updates = await this.call((api, abort) => api.getUpdates(request, abort), signal).catch(
      (error: unknown) => {
        // A short poll could succeed between another listener's polls, and hide the conflict.
        this.polling = hasCode(error, 'conflict');
        throw error;
      },
    );
    this.polling = true;
    // The rest of an album follows within a moment. Asking with the same offset gives all of it.
    if (updates.at(-1)?.message?.media_group_id) {
      await sleep(albumMs, undefined, { signal });
      updates = await this.call((api, abort) => api.getUpdates({ ...request, timeout: 0 }, abort), signal);
    }
    const last = updates.at(-1);
    this.offset = last && last.update_id + 1;
    return incomingIn(updates, this.botId);
  }

  async download({ id, name }: ChatFile, signal: AbortSignal): Promise<Buffer> {
    const { file_path: path = '' } = await this.call((api, abort) => api.getFile(id, abort), signal);
    const bytes = await this.call(async () => {
      const limit = AbortSignal.any([signal, AbortSignal.timeout(downloadMs)]);
      const response = await fetch(`${this.apiRoot}/file/bot${this.token}/${path}`, { signal: limit });
      return response.ok && Buffer.from(await response.arrayBuffer());
    }, signal);
    if (bytes) return bytes;
    throw new DevamError(
      'bad-input',
      msg`Telegram did not hand over ${name}, so nothing was sent. Send it again.`,
    );
  }

  async send(chat: string, post: Post, signal: AbortSignal): Promise<string> {
    const message = { chat_id: Number(chat), ...textMessageOf(post) };
    return String((await this.call((api, abort) => api.raw.sendMessage(message, abort), signal)).message_id);
  }

  async setButtons(chat: string, message: string, buttons: Button[][], signal: AbortSignal): Promise<void> {
    const edit = { chat_id: Number(chat), message_id: Number(message), reply_markup: keyboardOf(buttons) };
    await this.call(
      (api, abort) => api.raw.editMessageReplyMarkup(edit, abort).catch(unless(/not modified/)),
      signal,
    );
  }

  acknowledge({ receipt }: Tap, signal: AbortSignal): Promise<boolean> {
    return this.call(
      (api, abort) => api.answerCallbackQuery(receipt, {}, abort).catch(unless(/too old/)),
      signal,
    );
  }

  private async call<T>(request: (api: Api, signal: Signal) => Promise<T>, signal: AbortSignal): Promise<T> {
    for (;;) {
      try {
        return await request(await this.api, signal as Signal);
      } catch (error) {
        const seconds = isRefusal(error) ? error.parameters.retry_after : undefined;
        if (seconds === undefined) throw failureOf(error, this.token);
        await sleep(seconds * 1000, undefined, { signal });
      }
    }
  }
}

function unless(description: RegExp): (error: unknown) => false {
  return (error) => {
    if (isRefusal(error) && description.test(error.description)) return false;
    throw error;
  };
}
