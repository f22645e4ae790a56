import type { Chat, Update, User } from 'grammy/types';
import { languageOf, type Language } from '../../contract/language';
import { oneLine } from '../../model/text';
import type { Incoming } from '../chat/service';

/** What a person did in their private chat with the bot. Groups, channels and other bots give nothing. */
export function incomingOf(
  { update_id, message, callback_query: tap }: Update,
  botId: string,
): Incoming | undefined {
  const id = `telegram-${botId}-${update_id}`;
  if (message && isPrivate(message.chat, message.from)) {
    const { chat, from, message_id, date, text, reply_to_message: replied } = message;
    return {
      kind: 'said',
      // Update numbers can come round again, and a chat's message numbers cannot.
      id: `${id}-${message_id}`,
      chat: String(chat.id),
      message: String(message_id),
      sender: oneLine(from.username ? `@${from.username}` : from.first_name, 64),
      language: spokenBy(from),
      sentAt: date * 1000,
      text,
      replyTo: replied && String(replied.message_id),
    };
  }
  if (!tap?.message || tap.data === undefined || !isPrivate(tap.message.chat, tap.from)) return undefined;
  const { chat, message_id } = tap.message;
  const place = { id: `${id}-${message_id}`, chat: String(chat.id), message: String(message_id) };
  return { kind: 'tap', ...place, language: spokenBy(tap.from), data: tap.data, receipt: tap.id };
}

function spokenBy({ language_code: tag }: User): Language | undefined {
  return tag === undefined ? undefined : languageOf(tag);
}

function isPrivate(chat: Chat, from: User | undefined): boolean {
  return chat.type === 'private' && from?.id === chat.id && !from.is_bot;
}
