import { DevamError } from '../../model/errors';
import { limits } from '../../model/limits';

/** Refuses a message that says nothing, or more than an agent can be given. */
export function checkMessage(text: string): void {
  if (!text.trim()) throw new DevamError('bad-input', 'The message is empty. Type what the agent should do.');
  const bytes = Buffer.byteLength(text);
  if (bytes > limits.messageBytes) {
    const sizes = `${Math.ceil(bytes / 1024)} KB, and the limit is ${limits.messageBytes / 1024} KB`;
    throw new DevamError(
      'too-large',
      `The message is ${sizes}. Save it as a file and name the file instead.`,
    );
  }
}

export function checkNotes(notes: string): void {
  if (notes.length <= limits.notesLength) return;
  const sizes = `${notes.length} characters, and the limit is ${limits.notesLength}`;
  throw new DevamError('too-large', `The notes are ${sizes}. Keep the rest in a file and name the file.`);
}
