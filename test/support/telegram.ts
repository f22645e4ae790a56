import { EventEmitter, once } from 'node:events';
import http from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { until } from './until';

const token = '123456:made-up-token-for-the-stand-in';
const bot = { id: 123456, is_bot: true, first_name: 'Devam', username: 'devam_test_bot' };

class Refusal extends Error {
  constructor(code, description, parameters = undefined) {
    super(description);
    this.body = { ok: false, error_code: code, description, parameters };
  }
}

/**
 * A stand-in for the Bot API on loopback, with its documented limits, offsets and errors. Start Devam with
 * `telegram.environment`, and be a person with `telegram.chat()`.
 */
export async function startTelegram(whenDone = onTestFinished) {
  const arrivals = new EventEmitter();
  const messages = [];
  const taps = new Map();
  const files = [];
  const hindrances = [];
  let updates = [];
  let nextUpdate = 5000;
  let polls = 0;

  function limit(holds, description) {
    if (holds) return;
    telegram.violations.push(description);
    throw new Refusal(400, `Bad Request: ${description}`);
  }

  function buttonsOf(markup) {
    const buttons = markup?.inline_keyboard.flat() ?? [];
    limit(buttons.length <= 100, 'reply markup is too long');
    for (const { text, callback_data: data } of buttons)
      limit(text && data && Buffer.byteLength(data) <= 64 && text.isWellFormed(), 'BUTTON_DATA_INVALID');
    return buttons;
  }

  const methods = {
    getMe: () => bot,
    getFile: ({ file_id }) => ({ file_id, file_path: `files/${file_id}` }),
    async getUpdates({ offset = 0, timeout = 0, limit: most = 100 }) {
      const mine = ++polls;
      arrivals.emit('arrival');
      if (!telegram.losesConfirmations) updates = updates.filter(({ update_id }) => update_id >= offset);
      const fresh = () => updates.filter(({ update_id }) => update_id >= offset);
      if (fresh().length === 0 && timeout > 0)
        await once(arrivals, 'arrival', { signal: AbortSignal.timeout(timeout * 1000) }).catch(
          () => 'timed out',
        );
      if (mine !== polls) throw new Refusal(409, 'Conflict: terminated by other getUpdates request');
      return fresh().slice(0, most);
    },
    sendMessage({ chat_id, text, entities = [], parse_mode, reply_markup }) {
      limit(parse_mode === undefined, 'the stand-in parses no markup');
      limit(text.trim(), 'message text is empty');
      limit(text.length <= 4096, 'message is too long');
      limit(text.isWellFormed(), 'strings must be encoded in UTF-8');
      const inside = ({ offset, length }) => length > 0 && offset + length <= text.length;
      limit(entities.length <= 100 && entities.every(inside), "can't parse entities");
      const code = entities
        .filter(({ type }) => type === 'pre')
        .map(({ offset, length }) => text.slice(offset, offset + length));
      const buttons = buttonsOf(reply_markup);
      const id = messages.push({
        id: messages.length + 1,
        chat: chat_id,
        byBot: true,
        text: text.trim(),
        code,
        buttons,
      });
      return { message_id: id };
    },
    editMessageReplyMarkup({ chat_id, message_id, reply_markup }) {
      const message = messages[message_id - 1];
      limit(message?.byBot && message.chat === chat_id, 'message to edit not found');
      const buttons = buttonsOf(reply_markup);
      if (JSON.stringify(buttons) === JSON.stringify(message.buttons))
        throw new Refusal(400, 'Bad Request: message is not modified');
      message.buttons = buttons;
      return { message_id };
    },
    answerCallbackQuery({ callback_query_id: id }) {
      if (!taps.delete(id))
        throw new Refusal(
          400,
          'Bad Request: query is too old and response timeout expired or query ID is invalid',
        );
      return true;
    },
  };

  let floodedUntil = 0;
  async function answer(request) {
    const [, given, method] = /^\/bot([^/]*)\/(\w+)$/.exec(request.url) ?? [];
    const body = await json(request);
    telegram.calls.push(method);
    if (given !== telegram.token) throw new Refusal(401, 'Unauthorized');
    if (method === telegram.failing) throw new Refusal(502, 'Bad Gateway');
    if (!methods[method]) throw new Refusal(404, 'Not Found');
    if (method === 'sendMessage') limit(Date.now() >= floodedUntil, 'retry_after was not respected');
    const at = hindrances.findIndex((hindrance) => hindrance.method === method);
    const { code, description, retryAfter } = at < 0 ? {} : hindrances.splice(at, 1)[0];
    if (retryAfter) floodedUntil = Date.now() + retryAfter * 1000 - 20;
    if (code) throw new Refusal(code, description, retryAfter && { retry_after: retryAfter });
    return { ok: true, result: await methods[method](body) };
  }

  let online = true;
  const server = http.createServer((request, response) => {
    if (!online) return void request.destroy();
    const file = new RegExp(`^/file/bot${telegram.token}/files/(\\d+)$`).exec(request.url)?.[1];
    if (file) return void response.end(files[file]);
    const send = (body) =>
      response
        .writeHead(body.error_code ?? 200, { 'content-type': 'application/json' })
        .end(JSON.stringify(body));
    answer(request).then(send, (error) =>
      error instanceof Refusal ? send(error.body) : response.destroy(error),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  whenDone(() => {
    server.close();
    server.closeAllConnections();
    arrivals.emit('arrival');
  });

  function deliver(update) {
    updates.push({ update_id: nextUpdate++, ...update });
    arrivals.emit('arrival');
  }

  const url = `http://127.0.0.1:${server.address().port}`;
  const telegram = {
    url,
    /** Dates the person's messages. */
    now: Date.now,
    /** Change it to revoke the one that Devam has. */
    token,
    environment: { DEVAM_TELEGRAM_TOKEN: token, DEVAM_TELEGRAM_API: url },
    /** The methods called, and the limits that a call broke. */
    calls: [],
    violations: [],
    /** While true, a new listener is given every update again, as after a crash before they were confirmed. */
    losesConfirmations: false,
    /** Resolves once every update has been confirmed. */
    drained: () => until(() => updates.length === 0),
    /** Every call of this method fails. */
    failing: undefined,
    /** The next call of `method` fails. */
    hinder: (method, code, description, retryAfter = undefined) =>
      void hindrances.push({ method, code, description, retryAfter }),
    setOnline(value) {
      online = value;
      if (!online) server.closeAllConnections();
    },
    /** As after a quiet week, when the next update's number is chosen at random. */
    renumber: (number) => void (nextUpdate = number),

    /** A person in their private chat with the bot, or with `group` in that group. */
    chat({ user = 1001, name = 'me', group = undefined, language = undefined } = {}) {
      const from = { id: user, is_bot: false, first_name: name, username: name, language_code: language };
      const chat = group ? { id: group, type: 'group', title: 'A group' } : { id: user, type: 'private' };
      const received = () => messages.filter((message) => message.byBot && message.chat === chat.id);
      const read = new Set();
      return {
        /** The bot's messages, as `{id, text, code, buttons}`. Edits change them in place. */
        received,
        say(text, { replyTo = undefined, hoursAgo = 0 } = {}) {
          const id = messages.push({ id: messages.length + 1, chat: chat.id, text });
          const date = Math.floor(telegram.now() / 1000 - hoursAgo * 3600);
          const reply_to_message = replyTo && { message_id: replyTo.id, chat, date };
          deliver({ message: { message_id: id, from, chat, date, text, reply_to_message } });
        },
        /** Sends photos: as an album, if there are several. `size` is what Telegram says of each. */
        sendPhotos(photos, caption = undefined, { size = undefined } = {}) {
          const media_group_id = photos.length > 1 ? `album${nextUpdate}` : undefined;
          for (const [at, bytes] of photos.entries()) {
            const message_id = messages.push({ id: messages.length + 1, chat: chat.id });
            const full = { file_id: String(files.push(bytes) - 1), file_size: size ?? bytes.length };
            const photo = [{ file_id: 'thumbnail', file_size: 1 }, full];
            const date = Math.floor(telegram.now() / 1000);
            deliver({
              message: {
                message_id,
                from,
                chat,
                date,
                photo,
                media_group_id,
                caption: at === 0 ? caption : undefined,
              },
            });
          }
        },
        /** Taps the button whose label holds `label`. A `late` tap has outwaited the app. */
        tap(message, label, { late = false } = {}) {
          const button = message.buttons.find(({ text }) => text.includes(label));
          if (!button) throw new Error(`No button "${label}" among ${JSON.stringify(message.buttons)}`);
          const id = `tap${nextUpdate}`;
          if (!late) taps.set(id, true);
          const under = { message_id: message.id, chat, date: 1 };
          deliver({
            callback_query: { id, from, message: under, chat_instance: '1', data: button.callback_data },
          });
        },
        /** Waits for a message that holds `words`, and that no earlier call returned. */
        async next(words) {
          const describe = () =>
            `"${words}" in:\n${received()
              .map(({ text }) => text.slice(0, 300))
              .join('\n--\n')}`;
          const message = await until(
            () => received().find((each) => !read.has(each) && each.text.includes(words)),
            { describe },
          );
          read.add(message);
          return message;
        },
        /** Waits until a button of `message` holds `label`. */
        shows: (message, label) =>
          until(() => message.buttons.some(({ text }) => text.includes(label)), {
            describe: () => JSON.stringify(message),
          }),
      };
    },
  };
  return telegram;
}
