import { cut } from '../model/text';
import { isStopWord, piecesOf } from '../routing/task-index';
import { countBindingWords, isOrder } from './cues';

/** Some of the person's words, which may be shortened or left out. */
export interface Passage {
  text: string;
  /** The characters that it takes beside its text, if any of it is kept. */
  overhead: number;
  /** 1 for an ordinary message. Each of its sentences counts this many times. */
  weight: number;
}

interface Sentence {
  passage: number;
  text: string;
  terms: string[];
  value: number;
  /** It opens a passage that counts for more than an ordinary message, and says what that is about. */
  leads: boolean;
  isKept: boolean;
}

const gap = ' … ';
const longestSentence = 600;
const mostLasting = 5;

/**
 * Fits passages into `budget` characters, and answers with what is left of each: all of it, its most telling sentences,
 * or nothing. A sentence tells more when it states or forbids something, and when the others do not say the like.
 */
export function fitPassages(passages: Passage[], budget: number): (string | undefined)[] {
  const whole = passages.reduce((sum, { text, overhead }) => sum + text.length + overhead, 0);
  if (whole <= budget) return passages.map(({ text }) => text);

  const sentences = passages.map(({ text, weight }, passage) =>
    readSentences(text).map(({ text, terms, lasts }, at): Sentence => {
      const leads = at === 0 && weight > 1;
      return { passage, text, terms, value: weight * (leads ? mostLasting : lasts), leads, isKept: false };
    }),
  );
  const all = sentences.flat();
  weighByNovelty(all);

  const begun = new Set<number>();
  const said = new Set<string>();
  let room = budget;
  // The sort is stable, so among equals the later words win.
  for (const sentence of all.reverse().sort((a, b) => b.value - a.value)) {
    const { passage, text, leads } = sentence;
    const { overhead = 0 } = passages[passage] ?? {};
    const marks = sentences[passage]?.length === 1 ? 0 : gap.length;
    const cost = text.length + marks + (begun.has(passage) ? 0 : overhead + marks);
    if (cost > room || (!leads && said.has(text))) continue;
    room -= cost;
    sentence.isKept = true;
    begun.add(passage);
    said.add(text);
  }
  return sentences.map((own, passage) => (begun.has(passage) ? keptOf(own) : undefined));
}

/** The costly part of `fitPassages`. It is remembered, so a caller with many texts can have it done beforehand, bit by bit. */
export const readSentences = memoized((text) =>
  splitSentences(text).map((sentence) => {
    const words = piecesOf(sentence);
    return { text: sentence, terms: termsOf(words), lasts: lastingness(sentence, words) };
  }),
);

/** `read`, with its answers kept for up to a million characters of texts: several tasks of 2,000 turns. */
export function memoized<T>(read: (text: string) => T): (text: string) => T {
  const answers = new Map<string, T>();
  let length = 0;
  return (text) => {
    let answer = answers.get(text);
    if (answer !== undefined) return answer;
    if ((length += text.length) > 1_000_000) {
      answers.clear();
      length = text.length;
    }
    answers.set(text, (answer = read(text)));
    return answer;
  };
}

export function splitSentences(text: string): string[] {
  return text
    .split(/(?<=[\p{L}\p{N})"'`]{2}[.!?])\s+|\s*\n\s*/u)
    .flatMap((sentence) => (sentence.length > longestSentence ? sentence.split(/(?<=[,;])\s+/) : sentence))
    .filter(Boolean)
    .map((sentence) => cut(sentence, longestSentence));
}

/** How likely a sentence is to hold after its turn: 1 for a plain order or a question, up to 5 for a rule. */
export function lastingness(sentence: string, words = piecesOf(sentence)): number {
  if (sentence.startsWith('[pasted: ')) return 0.5;
  const parts = sentence.split(/[,;:(]\s*|\s[-–—]\s/);
  const clauses = parts.length > 1 ? parts.map(piecesOf) : [words];
  const states = !sentence.endsWith('?') && clauses.some((clause) => clause.length > 2 && !isOrder(clause));
  return 1 + Number(states) * 2 + Math.min(countBindingWords(words), 2);
}

/** The first letters of a word stand for its stem, in any language. Numbers are all alike, so "step 7" is like "step 8". */
export function termsOf(words: string[]): string[] {
  return [
    ...new Set(
      words.filter((word) => !isStopWord(word)).map((word) => word.replace(/\d+/g, '0').slice(0, 5)),
    ),
  ];
}

/** A sentence is as novel as its rarest three words, so a fact in passing lifts the sentence that carries it. */
function weighByNovelty(sentences: Sentence[]): void {
  const frequency = new Map<string, number>();
  for (const { terms } of new Map(sentences.map((each) => [each.text, each])).values())
    for (const term of terms) frequency.set(term, (frequency.get(term) ?? 0) + 1);
  for (const sentence of sentences) {
    const rarities = sentence.terms.map((term) => (frequency.get(term) ?? 1) ** -0.5).sort((a, b) => b - a);
    sentence.value *= 0.1 + rarities.slice(0, 3).reduce((sum, rarity) => sum + rarity, 0) / 3;
  }
}

function keptOf(sentences: Sentence[]): string {
  const parts = sentences.map(({ text, isKept }) => (isKept ? text : '…'));
  return parts.filter((part, at) => part !== '…' || parts[at - 1] !== '…').join(' ');
}
