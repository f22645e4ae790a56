import fs from 'node:fs';
import { DevamError } from '../../model/errors';
import { limits } from '../../model/limits';
import { oneLine } from '../../model/text';

/** Refuses a message that says nothing, says more than an agent can be given, or is a slash command. */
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
  const refusal = slashCommandRefusal(text);
  if (refusal) throw new DevamError('refused', refusal);
}

/** An agent would get "/compact" as prose. A first word with more slashes or a dot, or one that is on disk, is a path. */
export function slashCommandRefusal(text: string): string | undefined {
  const command = /^\s*(\/\p{L}[\p{L}\p{N}_:-]*)(?=\s|$)/u.exec(text)?.[1];
  if (command === undefined || fs.existsSync(command)) return undefined;
  const next = "Type it in the agent's terminal, or put it in backticks to send it as text.";
  return `Devam cannot send slash commands, so ${oneLine(command, 60)} was not sent. ${next}`;
}

export function checkNotes(notes: string): void {
  if (notes.length <= limits.notesLength) return;
  const sizes = `${notes.length} characters, and the limit is ${limits.notesLength}`;
  throw new DevamError('too-large', `The notes are ${sizes}. Keep the rest in a file and name the file.`);
}
