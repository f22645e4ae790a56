import { GrammyError } from 'grammy/web';
import { DevamError } from '../../model/errors';
import { oneLine } from '../../model/text';

/** grammY's errors can hold the address, with the token in it, and what was sent. So none is kept as a cause. */
export function failureOf(error: unknown, token: string): DevamError {
  if (!(error instanceof GrammyError) || error.error_code >= 500 || error.error_code === 429)
    return new DevamError('unreachable', 'Telegram cannot be reached. Devam keeps trying.');
  const description = oneLine(error.description.replaceAll(token, '<token>'), 200);
  switch (error.error_code) {
    case 401:
    case 404:
      return new DevamError(
        'refused',
        'Telegram does not accept the bot token. Get a new one from @BotFather, and set Telegram up again.',
      );
    case 409:
      return new DevamError(
        'conflict',
        /webhook/i.test(description)
          ? 'This Telegram bot has a webhook, so Devam gets none of its messages. Delete the webhook, or give Devam a bot of its own.'
          : "Another program is reading this Telegram bot's messages. Stop it, or give each computer a bot of its own.",
      );
    default:
      return new DevamError('bad-input', `Telegram did not take ${error.method}: ${description}`);
  }
}
