import { asPlainText, bracketed } from '../paste';

/**
 * Claude Code folds a paste of 800 characters and labels it as not the person's words. In a low terminal it folds any
 * paste with a line break, and drops one that repeats the last. So lines are pasted in pieces, with a key between them.
 */
const pieces = /[^\n]{1,380}|\n/gu;
/** Its composer slows with the square of the text: this much in pieces takes seconds. More goes in as one paste. */
const piecewise = { length: 128 * 1024, pieces: 6000 };

/** Vim's normal mode ignores the key for a line break. `i` leaves that mode, and in any other Backspace takes it back. */
const insertMode = 'i\x7f';

/** A path such as `/tmp/x` or `/notes.txt`, which Claude Code does not take for a command. */
const leadingPath = /^\/[\w-]*[./]/;

/** Typed alone, these end Claude Code. */
const exitWords = /^(exit|quit|:q!?|:wq!?)$/i;
/** Invisible characters, for which Claude Code would swallow the Enter. Joiners and a flag's tags are left in. */
const invisibleCharacters =
  /(?!\p{Join_Control}|(?<=🏴[\u{e0020}-\u{e007e}]{0,6})[\u{e0020}-\u{e007f}])\p{Cf}/gu;

/** A message as Claude Code's composer must get it, to take it as a prompt and as nothing else. */
export function asPrompt(message: string): string {
  const text = visibleText(message);
  // Claude Code looks for a command after dropping spaces and invisible characters, so only words in front stop it.
  const bare = comparableText(text);
  const command = (/^[/!#&]/.test(bare) && !leadingPath.test(text)) || exitWords.test(bare);
  const spaceWillDo = /^ ?[!#&]/.test(text);
  const guarded = command ? `${spaceWillDo ? ' ' : 'Message: '}${text.trimStart()}` : text;
  // The space closes a completion menu, and parts a backslash from the Enter that it would make a line break.
  return `${guarded} `;
}

/** A slash command as the composer must get it. */
export const asCommand = (line: string) => `${visibleText(line)} `;

function visibleText(message: string): string {
  const plain = asPlainText(Buffer.from(message).toString()).replace(invisibleCharacters, spelledOut);
  return plain.trimEnd().replace(/^ (?=\/)/, '');
}

/** A pasted image is read in the background, and can miss its prompt and join the next. A mention is read in time. */
export function asMention(file: string): string {
  return file.includes(' ') ? `@"${file}"` : `@${file}`;
}

function spelledOut(character: string): string {
  return `\\u{${(character.codePointAt(0) ?? 0).toString(16)}}`;
}

/** The keystrokes that put `prompt` in the composer, given the key that breaks a line there. */
export function keystrokesOf(prompt: string, newline: string | undefined): string {
  const parts = prompt.match(pieces) ?? [];
  const tooLong = prompt.length > piecewise.length || parts.length > piecewise.pieces;
  if (tooLong || (newline === undefined && prompt.includes('\n'))) return bracketed(prompt);
  // A paste that ends in an image's name would turn into the image, so such a name is cut in two.
  const cut = parts.flatMap((part) => part.split(/(?<=\.)(?=png|jpe?g|gif|webp)/i));
  const keys = cut.map((part) => (part === '\n' ? newline : bracketed(part))).join('');
  return prompt.includes('\n') ? insertMode + keys : keys;
}

/**
 * The composer has no way to take a tab, which matters in a Makefile or a diff, so the model gets the exact text beside
 * the prompt. Claude Code moves a note of over 10,000 characters into a file, and tells the model where.
 */
export function noteOnTabs(message: string): string | undefined {
  if (!message.includes('\t')) return undefined;
  return `The terminal turned each tab in the user's message into four spaces. Its exact text is:\n\n${message}`;
}

/** A submitted prompt without the wrapper that Claude Code puts round a folded paste. */
export function withoutPasteWrapper(prompt: string): string {
  return prompt.replace(/\n{0,2}<pasted_content id="\w+">|<\/pasted_content id="\w+">\n?/g, '').trim();
}

/** What survives the composer and the screen: no spacing, marks or invisible characters. */
export function comparableText(text: string): string {
  return text.normalize('NFD').replace(/[\s\p{M}\p{C}\p{Default_Ignorable_Code_Point}\u2800]/gu, '');
}
