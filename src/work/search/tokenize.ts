import { languages } from '../../routing/languages/languages';
import { fold } from '../../routing/words/spelling';

/** One word of a query. */
export interface Term {
  /** Every word that matches begins with this. */
  prefix: string;
  /** From 0 for no match to 1 for the very word. */
  likenessOf(word: string): number;
}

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
export function termsOf(query: string): Term[] {
  const words = query.slice(0, maxTerms * 100).match(anyWord) ?? [];
  const whole = query.length > maxTerms * 100 ? words.slice(0, maxTerms) : words;
  return [...new Set(whole.map(folded))].filter(Boolean).slice(0, maxTerms).map(termOf);
}

/** "login" matches the term "login" fully, and the terms "log" and "logins" less. */
const likeness = { same: 1, longer: 0.6, inflected: 0.5 };

/** Shorter stems are shared by too many unrelated words. */
const shortestStem = 4;

/** A term matches the words that begin with it, and those that share a stem with it in either language. */
function termOf(text: string): Term {
  const stems = languages.map((language) => {
    const all = /^\p{L}+$/u.test(text) ? language.stems(text) : [];
    // A language that offers a single stem is sure of it: "run" for "running".
    return all.filter((stem) => stem.length >= (all.length === 1 ? shortestStem - 1 : shortestStem));
  });
  // A stem's last letter can change: "study" and "studies", "kitap" and "kitabı".
  const length = Math.min(text.length, ...stems.flat().map((stem) => Math.max(3, stem.length - 1)));
  const prefix = text.slice(0, length);
  const known = new Map<string, boolean>();
  const sharesStem = (word: string) =>
    languages.some((language, at) => language.stems(word).some((stem) => stems[at]?.includes(stem)));
  return {
    prefix,
    likenessOf(word) {
      if (!word.startsWith(prefix)) return 0;
      if (word.startsWith(text)) return word === text ? likeness.same : likeness.longer;
      if (!known.has(word)) known.set(word, sharesStem(word));
      return known.get(word) ? likeness.inflected : 0;
    },
  };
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
