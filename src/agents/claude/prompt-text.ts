import { asPlainText, bracketed } from '../paste';

/** Claude Code folds a paste with three line breaks or 800 characters, and labels it as not the person's words. */
const pieces = /(?:[^\n]{1,190}\n?|\n){1,2}/gu;
/** Its composer slows with the square of the text: 100 KB in pieces takes a second. More goes in as one paste. */
const piecewiseLength = 128 * 1024;
/** Claude Code moves a hook's context into a file past 10,000 characters. */
const quotedLength = 4000;

/** Typed alone, these end Claude Code. */
const exitWords = /^(exit|quit|:q!?|:wq!?)$/i;
/** Invisible characters, for which Claude Code would swallow the Enter. Joiners and a flag's tags are left in. */
const unseen = /(?!\p{Join_Control}|(?<=🏴[\u{e0020}-\u{e007e}]{0,6})[\u{e0020}-\u{e007f}])\p{Cf}/gu;

/** A message as Claude Code's composer must get it, to take it as a prompt and as nothing else. */
export function asPrompt(message: string): string {
  const text = asPlainText(Buffer.from(message).toString()).replace(unseen, spelledOut).trimEnd();
  // Claude Code looks for a command after dropping spaces and invisible characters, so only words in front stop it.
  const bare = essence(text);
  const command = /^[/!#&]/.test(bare) || exitWords.test(bare);
  const spaceWillDo = /^ ?[!#&]/.test(text);
  const guarded = command ? `${spaceWillDo ? ' ' : 'Message: '}${text.trimStart()}` : text;
  // The space closes a completion menu, and parts a backslash from the Enter that it would make a line break.
  return `${guarded} `;
}

function spelledOut(character: string): string {
  return `\\u{${(character.codePointAt(0) ?? 0).toString(16)}}`;
}

/** The keystrokes that put `prompt` in the composer. */
export function pastesOf(prompt: string): string {
  const parts = prompt.length > piecewiseLength ? [prompt] : (prompt.match(pieces) ?? []);
  // A paste that is an image's path would turn into the image, so such a name is cut in two.
  const cut = parts.length > 1 ? parts.flatMap(apartFromImages) : parts;
  return cut.map(bracketed).join('');
}

const apartFromImages = (part: string) => part.split(/(?<=\.)(?=png|jpe?g|gif|webp)/i);

/** The composer turns a tab into spaces, which matters in a Makefile or a diff, so the model is told. */
export function noteOnTabs(message: string): string | undefined {
  if (!message.includes('\t')) return undefined;
  const note = "The terminal turned each tab in the user's message into four spaces.";
  const exact = JSON.stringify(message);
  return exact.length > quotedLength ? note : `${note} Its exact text, as a JSON string: ${exact}`;
}

/** A submitted prompt without the wrapper that Claude Code puts round a folded paste. */
export function unwrapped(prompt: string): string {
  return prompt.replace(/\n{0,2}<pasted_content id="\w+">|<\/pasted_content id="\w+">\n?/g, '').trim();
}

/** What survives the composer and the screen: no spacing, marks or invisible characters. */
export function essence(text: string): string {
  return text.normalize('NFD').replace(/[\s\p{M}\p{C}\p{Default_Ignorable_Code_Point}\u2800]/gu, '');
}
