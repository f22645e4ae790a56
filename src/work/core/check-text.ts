import fs from 'node:fs';
import { msg, type Phrase } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import { limits } from '../../model/limits';
import { oneLine } from '../../model/text';

/** Refuses a message that says nothing, or more than an agent can be given. */
export function checkMessage(text: string): void {
  if (!text.trim())
    throw new DevamError('bad-input', msg`The message is empty. Type what the agent should do.`);
  const [size, limit] = [Math.ceil(Buffer.byteLength(text) / 1024), limits.messageBytes / 1024];
  if (size > limit)
    throw new DevamError(
      'too-large',
      msg`The message is ${size} KB, and the limit is ${limit} KB. Save it as a file and name the file instead.`,
    );
}

/** An agent would get "/compact" as prose. A first word with more slashes or a dot, or one that is on disk, is a path. */
export function slashCommandRefusal(text: string): Phrase | undefined {
  const command = /^\s*(\/\p{L}[\p{L}\p{N}_:-]*)(?=\s|$)/u.exec(text)?.[1];
  if (command === undefined || fs.existsSync(command)) return undefined;
  return msg`Devam cannot send slash commands, so ${oneLine(command, 60)} was not sent. Type it in the agent's terminal, or put it in backticks to send it as text.`;
}

export function checkNotes({ length }: string): void {
  if (length > limits.notesLength)
    throw new DevamError(
      'too-large',
      msg`The notes are ${length} characters, and the limit is ${limits.notesLength}. Keep the rest in a file and name the file.`,
    );
}
