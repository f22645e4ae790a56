import { msg } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import { limits } from '../../model/limits';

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

export function checkNotes({ length }: string): void {
  if (length > limits.notesLength)
    throw new DevamError(
      'too-large',
      msg`The notes are ${length} characters, and the limit is ${limits.notesLength}. Keep the rest in a file and name the file.`,
    );
}
