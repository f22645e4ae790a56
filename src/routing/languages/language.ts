import type { LanguageCode } from '../decision';
import type { Tag } from './tag';

/** All that the router knows of a language. A new one is a folder here and an entry in `languages.ts`. */
export interface Language {
  code: LanguageCode;
  /** `first`: verbs, prepositions and "not" stand before what they govern. `last`: after it. */
  head: 'first' | 'last';
  /** Matches text that is unlikely to be in another language. */
  spelling?: RegExp;
  /**
   * Folded phrases without apostrophes, separated by commas. `(a|b)` is a choice and `(a|)` is optional.
   * A phrase may have several tags. The longest phrase wins, and only its last word may be inflected.
   */
  phrases: Partial<Record<Tag, string>>;
  /** From Monday, from January and from one. `|` separates spellings, and `-` the words of one. */
  weekdays: string;
  months: string;
  numbers: string;
  /** What follows another language's verb when it is used in this one, written as in `phrases`. */
  afterLoanVerb?: string;
  /** Words that say nothing about which task is meant. */
  stopWords: ReadonlySet<string>;
  /** Every way in which a word could be a stem and an ending. */
  inflections(word: string): Inflection[];
  /** What its ending alone says of a word that is in no phrase. */
  tagByEnding?(word: string): Tag | undefined;
  /** Two words that share a stem are the same word to the finder. */
  stems(word: string): string[];
}

export interface Inflection {
  stem: string;
  form: Form;
  /** The tags whose words take this ending. */
  of: ReadonlySet<Tag>;
}

/** A noun's case, or whom a verb is about: `third` is "let it retry", `second` is "did you finish", `able` is "can it". */
export type Form = 'plain' | 'object' | 'to' | 'with' | 'from' | 'in' | 'of' | 'second' | 'third' | 'able';
