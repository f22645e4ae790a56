import { piecesOf } from '../routing/task-index';
import { countBindingWords } from './cues';
import { lastingness, splitSentences, termsOf } from './select';

/** Two sentences that share this much of their terms say the same thing. */
const sameShare = 0.7;

/** A sentence that states how things are or must be. */
export interface Rule {
  text: string;
  terms: string[];
  isBinding: boolean;
}

/** The sentences of `text` that could hold for other tasks too. A rule in passing is cut from the order around it. */
export function rulesIn(text: string, leastLastingness = 2): Rule[] {
  return splitSentences(text).flatMap((sentence) => {
    const clauses = sentence.split(/[,;]\s+/);
    return [sentence, ...(clauses.length > 1 ? clauses : [])].flatMap((each) => {
      const words = piecesOf(each);
      const terms = termsOf(words);
      const counts = terms.length >= 2 && each.length < 300 && lastingness(each, words) >= leastLastingness;
      return counts ? { text: each, terms, isBinding: countBindingWords(words) > 0 } : [];
    });
  });
}

export function sayTheSame(one: Rule, other: Rule): boolean {
  const shared = one.terms.filter((term) => other.terms.includes(term)).length;
  const least = one.isBinding && other.isBinding ? 2 : 3;
  return shared >= least && shared >= sameShare * Math.max(one.terms.length, other.terms.length);
}

/** Makes a filter that takes out of some prose each sentence that repeats one of `texts`, in the same words or nearly. */
export function withoutEchoesOf(texts: string[]): (prose: string) => string {
  const gone = texts
    .flatMap(splitSentences)
    .map((sentence) => termsOf(piecesOf(sentence)))
    .filter((terms) => terms.length > 0);
  if (gone.length === 0) return (prose) => prose;
  const echoes = (sentence: string) => {
    const terms = new Set(termsOf(piecesOf(sentence)));
    return gone.some((each) => each.filter((term) => terms.has(term)).length >= sameShare * each.length);
  };
  return (prose) =>
    prose
      .split('\n')
      .flatMap((line) => {
        const sentences = splitSentences(line);
        const kept = sentences.filter((sentence) => !echoes(sentence));
        return kept.length === sentences.length ? line : kept.join(' ') || [];
      })
      .join('\n');
}
