import { fold } from '../../routing/words/spelling';

/** Scripts that put no spaces between words are taken a character at a time, and so are emoji. */
const lone = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{Extended_Pictographic}`;
const anyWord = new RegExp(String.raw`[${lone}]|[\p{L}\p{N}](?:(?![${lone}])[\p{L}\p{N}\p{M}])*`, 'gu');
const asciiWord = /[A-Za-z0-9]+/g;
const hump = /(?<=[\p{Ll}\p{N}])\p{Lu}|(?<=\p{Lu})\p{Lu}(?=\p{Ll}{2})/gu;
const laterCapital = /.\p{Lu}/u;

/** Longer words are hashes and encoded data, which their start finds as well. */
const longestWord = 40;

/** More terms than this are a pasted text, which its start finds as well. */
const maxTerms = 32;

/** What a query asks for. Punctuation means nothing, so no text is a syntax error. */
export function termsOf(query: string): string[] {
  const words = query.slice(0, maxTerms * 100).match(anyWord) ?? [];
  const whole = query.length > maxTerms * 100 ? words.slice(0, maxTerms) : words;
  return [...new Set(whole.map(folded))].filter(Boolean).slice(0, maxTerms);
}

/** Visits each word of `text`, folded, with where it lies. `parseLoginForm` is also `LoginForm` and `Form`. */
export function eachWord(text: string, visit: (word: string, start: number, end: number) => void): void {
  const ascii = !/[^\0-\x7f]/.test(text);
  const pattern = ascii ? asciiWord : anyWord;
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const written = match[0];
    const word = ascii && written.length <= longestWord ? written.toLowerCase() : folded(written);
    const end = pattern.lastIndex;
    visit(word, match.index, end);
    if (word === written || written.length > longestWord || !laterCapital.test(written)) continue;
    for (const { index } of written.matchAll(hump))
      visit(folded(written.slice(index)), match.index + index, end);
  }
}

const folded = (word: string) => fold(word.slice(0, longestWord * 2)).slice(0, longestWord);
