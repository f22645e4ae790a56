import type { Language } from '../languages/language';
import { languages } from '../languages/languages';
import { titleStrength, type TaskIndex } from '../task-index';
import { isTypoOf, isWithin } from '../words/spelling';

export interface Hit {
  /** From 0 to 1: how like the word the task's term is, times that term's strength. */
  strength: number;
  inTitle: boolean;
  /** The term only resembles the word. */
  isFaint: boolean;
}

/** The tasks that hold a word. `count` includes those that were left out. */
export type Hits = ReadonlyMap<number, Hit> & { count: number };

/** A word that more tasks hold says little. Outside titles, only the latest of them count, so that a decision stays quick. */
const mostHolders = 500;

/** One sentence is read in many ways, and each asks for the same words. */
const lookedUp = new WeakMap<TaskIndex, Map<string, Hits>>();

/** The tasks that hold a word: as typed, inflected, shortened or mistyped. */
export function lookUp(word: string, tasks: TaskIndex, language: Language): Hits {
  const known = lookedUp.get(tasks) ?? new Map<string, Hits>();
  const key = `${language.code} ${word}`;
  const earlier = known.get(key);
  if (earlier) return earlier;

  const hits = Object.assign(new Map<number, Hit>(), { count: 0 });
  for (const [term, likeness] of termsLike(word, tasks, language)) {
    const holders = tasks.holders(term);
    const oldest = holders.size > mostHolders ? Int32Array.from(holders.keys()).sort().at(-mostHolders) : 0;
    holders.forEach((held, number) => {
      const [strength, inTitle] = [(likeness * held) / 100, held >= titleStrength];
      if ((inTitle || number >= (oldest ?? 0)) && strength > (hits.get(number)?.strength ?? 0))
        hits.set(number, { strength, inTitle, isFaint: likeness === likenessOf.distant });
    });
    hits.count = Math.max(hits.count, hits.size, holders.size);
  }
  lookedUp.set(tasks, known.set(key, hits));
  return hits;
}

const likenessOf = { same: 1, inflected: 0.95, mistyped: 0.8, shortened: 0.7, distant: 0.55 };

function termsLike(word: string, tasks: TaskIndex, language: Language): Map<string, number> {
  const like = new Map<string, number>();
  const note = (term: string, likeness: number) => like.set(term, Math.max(likeness, like.get(term) ?? 0));
  if (tasks.holders(word).size > 0) note(word, likenessOf.same);
  for (const other of counterparts(word, language))
    if (tasks.holders(other).size > 0) note(other, likenessOf.inflected);
  if (word.length < 3 || /^\d/.test(word)) return like;

  // People mix in English whatever they speak, so its stems always count.
  const stemsOf = (text: string) =>
    [...new Set([language, languages[0]])].flatMap((each) => each.stems(text));
  const stems = stemsOf(word);
  const stem = stems.reduce((a, b) => (b.length < a.length ? b : a));
  const root = languages[0].stems(word)[0] ?? word;
  for (const term of tasks.terms(word.slice(0, Math.min(4, Math.max(3, stem.length - 1))))) {
    const theirs = stemsOf(term);
    const shared = theirs.filter((each) => stems.includes(each));
    const isShortWord = Math.abs(word.length - term.length) <= 2 || term.startsWith(word);
    if (
      shared.some(
        (each) => each.length > 3 || each === root || (isShortWord && (each === word || each === term)),
      )
    )
      note(term, likenessOf.inflected);
    else if (term.startsWith(word) || (root.length >= 3 && term.startsWith(root)))
      note(term, root.length > 3 ? likenessOf.shortened : likenessOf.distant);
    else if (theirs.some((each) => each.length >= 4 && word.startsWith(each))) note(term, likenessOf.distant);
  }

  // A word that some task holds is taken to be spelt as meant.
  if ([...like.values()].some((likeness) => likeness > likenessOf.mistyped)) return like;
  const terms = tasks.terms(word.charAt(0));
  for (const spelling of new Set([word, ...stems].filter((each) => each.length >= 4))) {
    const edits = Math.min(2, Math.floor(spelling.length / 3) - 1);
    for (const term of terms)
      if (isWithin(edits, spelling, term) || isTypoOf(spelling, term)) note(term, likenessOf.mistyped);
  }
  return like;
}

/** "3" for "three", and the other way round. */
function counterparts(word: string, { numbers }: Language): string[] {
  const names = numbers.split(/\s+/).map((spellings) => spellings.split('|')[0] ?? '');
  return names.includes(word)
    ? [String(names.indexOf(word) + 1)]
    : names.slice(Number(word) - 1, Number(word) || 0);
}
