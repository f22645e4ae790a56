import type { RunOptions } from '../../model/run';
import type { Language, Tag } from '../languages/language';

export interface Meaning {
  agent?: string;
  /** Of a number, a weekday (Monday is 1) or a month. */
  value?: number;
  options?: RunOptions;
  /** It is another language's, and so says nothing of which one is being spoken. */
  isLoan?: boolean;
}

/** Folded words with single spaces between them, in one of their senses. */
export interface Phrase {
  text: string;
  tag: Tag;
  meaning?: Meaning;
}

/** Patterns between commas, as in a language's `phrases`. */
type List = readonly [tag: Tag, patterns: string, meaning?: Meaning];

const word = /[^\s,()|]+/g;
/** The choices that may be empty, and the choice or word after them: where a pattern's first word can be. */
const opening = /^(?:\([^)]*\|\)\s+)*(?:\([^)]*\)|\S+)/;
/** A choice inside a word: "gorev(ler|leri)". */
const withinWord = /[^\s,]\(|\)[^\s,]/;

/** Lists of patterns, searched by first word. Writing all their choices out would hold up the first sentence. */
export class PhraseBook {
  readonly #lists: List[];
  readonly #byOpening = new Map<string, List[]>();

  constructor(lists: List[]) {
    this.#lists = lists.map(([tag, patterns, meaning]) => [
      tag,
      withinWord.test(patterns) ? patterns.split(',').flatMap(expand).join() : patterns,
      meaning,
    ]);
    for (const [tag, patterns, meaning] of this.#lists)
      for (const pattern of patterns.split(/,\s*/))
        for (const first of opening.exec(pattern)?.[0].match(word) ?? []) {
          const found = this.#byOpening.get(first) ?? [];
          this.#byOpening.set(first, found);
          found.push([tag, pattern, meaning]);
        }
  }

  words(isWanted: (tag: Tag) => boolean): string[] {
    return this.#lists.flatMap(([tag, patterns]) => (isWanted(tag) && patterns.match(word)) || []);
  }

  beginningWith(first: string, isWanted: (tag: Tag) => boolean = () => true): Phrase[] {
    return (this.#byOpening.get(first) ?? []).flatMap(([tag, pattern, meaning]) =>
      (isWanted(tag) ? expand(pattern) : [])
        .filter((text) => `${text} `.startsWith(`${first} `))
        .map((text) => ({ text, tag, meaning })),
    );
  }
}

const books = new Map<Language, PhraseBook>();

export function bookOf(language: Language): PhraseBook {
  const book = books.get(language) ?? new PhraseBook(listsOf(language));
  books.set(language, book);
  return book;
}

function listsOf({ phrases, options, weekdays, months, numbers }: Language): List[] {
  const numbered = (list: string, tag: Tag) =>
    list
      .split(/\s+/)
      .map((names, at): List => [tag, names.replaceAll('|', ',').replaceAll('-', ' '), { value: at + 1 }]);
  return [
    ...(Object.entries(phrases) as [Tag, string][]),
    ...options.map(([chosen, list]): List => ['option', list, { options: chosen }]),
    ...numbered(weekdays, 'weekday'),
    ...numbered(months, 'month'),
    ...numbered(numbers, 'number'),
  ];
}

function expand(pattern: string): string[] {
  const choice = /\(([^()]*)\)/.exec(pattern);
  if (!choice) return [pattern.trim().replace(/\s\s+/g, ' ')];
  return (choice[1] ?? '').split('|').flatMap((option) => expand(pattern.replace(choice[0], option)));
}
