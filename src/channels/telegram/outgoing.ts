import type { InlineKeyboardMarkup, MessageEntity } from 'grammy/types';
import { oneLine } from '../../model/text';
import type { Button, Post } from '../chat/service';

/** More than the widest phone shows of a button. */
const labelLength = 64;

/** Styles go as entities beside the text. With no parse mode there is nothing to escape, and nothing can become markup. */
export function textMessageOf({ spans, buttons = [] }: Post) {
  const entities: MessageEntity[] = [];
  let whole = '';
  for (const { text, style } of spans) {
    if (style && text)
      entities.push({ type: style === 'code' ? 'pre' : 'bold', offset: whole.length, length: text.length });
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
