import { fold } from '../fold';

export interface Token {
  /** `literal`: quoted, or shaped like code or a path, and so never one of Devam's words. */
  kind: 'word' | 'literal' | 'break';
  folded: string;
  start: number;
  end: number;
}

/** A request to Devam is short and comes first, so a pasted log costs no more than a sentence. */
const charactersRead = 600;

const pattern = new RegExp(
  [
    /(?<quoted>`[^`]*`|"[^"]*"|“[^”]*”|(?<![\p{L}\p{N}])'[^']*'(?![\p{L}\p{N}]))/u,
    /(?<date>\d{4}-\d\d-\d\d)/u,
    /(?<code>[./~]?[\p{L}\p{N}]+(?:(?:[._/\\=]+[\p{L}\p{N}]+)+(?:\(\))?|\(\))(?:['’]\p{L}+)?|(?:--|(?<!\S)[./])\p{L}[\w./-]*|[{}[\]<>=|$]+)/u,
    /(?<word>(?<!\S)\d+\.(?= \p{L})|#?[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:['’]\p{L}+)?)/u,
    /(?<pause>(?:[,.;:!?\n…—()]|(?<=\s)[-–](?=\s))+)/u,
  ]
    .map((part) => part.source)
    .join('|'),
  'gu',
);

/** The words and pauses at the start of a text. Emoji and other symbols are passed over. */
export function tokenise(text: string): Token[] {
  const from = text.length - text.trimStart().length;
  const tokens = Array.from(text.slice(from, from + charactersRead).matchAll(pattern), (match): Token => {
    const { word, date, pause } = match.groups ?? {};
    const kind = (word ?? date) ? 'word' : pause ? 'break' : 'literal';
    const start = from + match.index;
    return { kind, folded: fold(match[0]), start, end: start + match[0].length };
  });
  const unread = from + charactersRead;
  if (text.trimEnd().length > unread)
    tokens.push({ kind: 'literal', folded: '', start: unread, end: text.length });
  return tokens;
}
