import type { Chat, InlineKeyboardMarkup, Message, MessageEntity, Update, User } from 'grammy/types';
import type { GrammyError } from 'grammy/web';
import { languageOf, type Language } from '../../i18n/languages';
import { msg } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import { oneLine } from '../../model/text';
import type { Button, ChatFile, Incoming, IncomingMessage, Post } from '../chat/service';

/** Telegram sends an album as one message for each photo, with the caption on one of them. Here it is one message. */
export function incomingIn(updates: Update[], botId: string): Incoming[] {
  const albums = new Map<string, IncomingMessage>();
  return updates.flatMap((update) => {
    const incoming = incomingOf(update, botId);
    const group = update.message?.media_group_id;
    if (incoming?.kind !== 'said' || group === undefined) return incoming ?? [];
    const album = albums.get(`${incoming.chat} ${group}`);
    if (!album) {
      albums.set(`${incoming.chat} ${group}`, incoming);
      return incoming;
    }
    album.files = [...(album.files ?? []), ...(incoming.files ?? [])];
    if (incoming.text) album.text = [album.text, incoming.text].filter(Boolean).join('\n');
    return [];
  });
}

/** What a person did in their private chat with the bot. Groups, channels and other bots give nothing. */
function incomingOf(
  { update_id, message, callback_query: tap }: Update,
  botId: string,
): Incoming | undefined {
  const id = `telegram-${botId}-${update_id}`;
  if (message && isPrivate(message.chat, message.from)) {
    const { chat, from, message_id, date, text, caption, reply_to_message: replied } = message;
    return {
      kind: 'said',
      // Update numbers can come round again, and a chat's message numbers cannot.
      id: `${id}-${message_id}`,
      chat: String(chat.id),
      message: String(message_id),
      sender: oneLine(from.username ? `@${from.username}` : from.first_name, 64),
      language: spokenBy(from),
      sentAt: date * 1000,
      text: text ?? caption,
      files: filesOf(message),
      replyTo: replied && String(replied.message_id),
    };
  }
  if (!tap?.message || tap.data === undefined || !isPrivate(tap.message.chat, tap.from)) return undefined;
  const { chat, message_id } = tap.message;
  const place = { id: `${id}-${message_id}`, chat: String(chat.id), message: String(message_id) };
  return { kind: 'tap', ...place, language: spokenBy(tap.from), data: tap.data, receipt: tap.id };
}

/** A photo comes in several sizes, the largest last. */
function filesOf({ photo, document, message_id }: Message): ChatFile[] | undefined {
  const file = document ?? photo?.at(-1);
  return (
    file && [
      { id: file.file_id, name: document?.file_name ?? `photo-${message_id}.jpg`, size: file.file_size },
    ]
  );
}

function spokenBy({ language_code: tag }: User): Language | undefined {
  return tag === undefined ? undefined : languageOf(tag);
}

function isPrivate(chat: Chat, from: User | undefined): boolean {
  return chat.type === 'private' && from?.id === chat.id && !from.is_bot;
}

/** More than the widest phone shows of a button. */
const labelLength = 64;

const entityTypes = { bold: 'bold', code: 'pre', copyable: 'code' } as const;

/** Styles go as entities beside the text. With no parse mode there is nothing to escape, and nothing can become markup. */
export function textMessageOf({ spans, buttons = [] }: Post) {
  const entities: MessageEntity[] = [];
  let whole = '';
  for (const { text, style } of spans) {
    if (style && text) entities.push({ type: entityTypes[style], offset: whole.length, length: text.length });
    whole += text;
  }
  return {
    text: wellFormed(whole),
    entities,
    // A preview has Telegram fetch whatever address an agent wrote.
    link_preview_options: { is_disabled: true },
    reply_markup: buttons.length > 0 ? keyboardOf(buttons) : undefined,
  };
}

export function keyboardOf(buttons: Button[][]): InlineKeyboardMarkup {
  const key = ({ label, data }: Button) => ({
    text: wellFormed(oneLine(label, labelLength)) || '…',
    callback_data: data,
  });
  return { inline_keyboard: buttons.map((row) => row.map(key)) };
}

/** Telegram refuses half a surrogate pair. Its replacement has the same length, so entities stay in place. */
function wellFormed(text: string): string {
  return Buffer.from(text).toString();
}

/** Whether Telegram answered with an error. It goes by name, so that grammY is loaded only for a bot. */
export function isRefusal(error: unknown): error is GrammyError {
  return error instanceof Error && error.name === 'GrammyError';
}

/** grammY's errors can hold the address, with the token in it, and what was sent. So none is kept as a cause. */
export function failureOf(error: unknown, token: string): DevamError {
  if (!isRefusal(error) || error.error_code >= 500 || error.error_code === 429)
    return new DevamError('unreachable', msg`Telegram cannot be reached. Devam keeps trying.`);
  const description = oneLine(error.description.replaceAll(token, '<token>'), 200);
  switch (error.error_code) {
    case 401:
    case 404:
      return new DevamError(
        'refused',
        msg`Telegram does not accept the bot token. Get a new one from @BotFather, and set Telegram up again.`,
      );
    case 409:
      return new DevamError(
        'conflict',
        /webhook/i.test(description)
          ? msg`This Telegram bot has a webhook, so Devam gets none of its messages. Delete the webhook, or give Devam a bot of its own.`
          : msg`Another program is reading this Telegram bot's messages. Stop it, or give each computer a bot of its own.`,
      );
    default:
      return new DevamError('bad-input', msg`Telegram did not take ${error.method}: ${description}`);
  }
}
