/** Controls, and the characters that reorder or hide text. Tabs and line feeds are not among them. */
const hidden =
  /[\u0000-\u0008\u000b-\u001f\u007f-\u009f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060\u2066-\u2069\ufeff]/g;

/** `text` with every character that could act on a terminal or mislead a reader written out, as in `\u{1b}`. */
export function visible(text: string): string {
  return text.replace(hidden, (character) => `\\u{${character.charCodeAt(0).toString(16)}}`);
}

/** `text` as one harmless line of at most `length` characters. */
export function oneLine(text: string, length = 100): string {
  const start = text.trimStart().slice(0, length * 20);
  const plain = start.replace(/\u001b\[[0-9;?]*[ -/]*[@-~]/g, '').replace(/\s+/g, ' ');
  return cut(plain.replace(hidden, '').trim(), length);
}

/** At most `length` characters, the last an ellipsis where something was left out. */
export function cut(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** The parts that are there, with a middle dot between them. */
export function dotted(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(' · ');
}

/** JSON with no character left raw that a terminal would act on, or an editor would offer to remove. */
export function jsonText(value: unknown, indent?: number): string {
  return JSON.stringify(value, undefined, indent).replace(
    /[\u007f-\u009f\u2028-\u202e\u2066-\u2069\ufeff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
