import type { Form, Inflection, Language } from '../languages/language';
import { tags, type Tag } from '../languages/tag';
import { isSlipOf } from './is-slip-of';
import { phrasesOf, type Phrase } from './phrases-of';

export interface Entry {
  tags: Set<Tag>;
  agent?: string;
  /** Of a number, a weekday (Monday is 1) or a month. */
  value?: number;
  /** It is another language's, and so says nothing of which one is being spoken. */
  isLoan?: boolean;
}

export interface Found extends Entry {
  form: Form;
  /** In words. */
  length: number;
}

interface Node extends Entry {
  next: Map<string, Node>;
}

/** The words worth recognising through a typo. */
const forgiving =
  tags(`resume goTo review inspect retry try stop close show give takeOver again instead status
  standup task newTask agent diff changes fresh same scratch yesterday weekday finished`);

/** One language's phrases, its loans from others and the agents' names, as a tree of words. */
export class Lexicon {
  readonly #root: Node = { tags: new Set(), next: new Map() };
  readonly #words = new Set<string>();
  readonly #own = new Set<Entry>();
  /** By first letter, which a typo must keep. */
  readonly #forgiven = new Map<string, Set<string>>();

  constructor(
    readonly language: Language,
    agentNames: ReadonlyMap<string, string>,
    loans: readonly Phrase[],
  ) {
    for (const phrase of phrasesOf(language)) this.#add(phrase);
    for (const [name, id] of agentNames) this.#add({ words: name.split(' '), tag: 'agent' }).agent = id;
    for (const phrase of loans) this.#borrow(phrase);
  }

  /** The longest phrase with which the words begin. */
  longest(words: readonly Inflection[][]): Found | undefined {
    let found: Found | undefined;
    let node: Node | undefined = this.#root;
    for (const [at, readings] of words.entries()) {
      const next: Node['next'] = node.next;
      const fits = readings.flatMap(({ stem, form, of }) => {
        const entry = next.get(stem);
        const tags = [...(entry?.tags ?? [])].filter((tag) => of === any || of.has(tag));
        return tags.length > 0
          ? [{ agent: entry?.agent, value: entry?.value, isLoan: entry?.isLoan, tags, form }]
          : [];
      });
      if (fits[0]) found = { ...fits[0], tags: new Set(fits.flatMap((fit) => fit.tags)), length: at + 1 };
      node = next.get(readings[0]?.stem ?? '');
      if (!node) break;
    }
    return found;
  }

  /** How a word can be read: first as it stands, then as a stem with an ending. Typos are mended. */
  readings(written: string): Inflection[] {
    const word = written.replaceAll("'", '');
    const inflected = this.language.inflections(written);
    const known = inflected.filter(({ stem }) => this.#words.has(stem));
    if (this.#words.has(word) || known.length > 0) return [{ stem: word, form: 'plain', of: any }, ...known];
    const long = inflected.filter(({ stem }) => stem.length >= 5);
    return [{ stem: word, form: 'plain' as const, of: any }, ...long].map((reading) => ({
      ...reading,
      stem: this.#mend(reading.stem),
    }));
  }

  #mend(typed: string): string {
    for (const word of this.#forgiven.get(typed.charAt(0)) ?? []) if (isSlipOf(typed, word)) return word;
    return typed;
  }

  #add({ words, tag, value }: Phrase): Entry {
    const entry = this.#entryFor(words);
    this.#own.add(entry);
    entry.tags.add(tag);
    entry.value ??= value;
    if (forgiving.has(tag)) for (const word of words) this.#forgive(word);
    return entry;
  }

  #forgive(word: string): void {
    const initial = word.charAt(0);
    this.#forgiven.set(initial, (this.#forgiven.get(initial) ?? new Set<string>()).add(word));
  }

  /** A phrase that the language has already keeps its own meaning. */
  #borrow({ words, tag, value, isLoan }: Phrase): void {
    const entry = this.#entryFor(words);
    if (this.#own.has(entry)) return;
    entry.tags.add(tag);
    entry.value ??= value;
    entry.isLoan = isLoan;
  }

  #entryFor(words: string[]): Entry {
    let node = this.#root;
    for (const word of words) {
      const next = node.next.get(word) ?? { tags: new Set(), next: new Map() };
      node.next.set(word, next);
      node = next;
      this.#words.add(word);
    }
    return node;
  }
}

/** Stands for every tag: a word with no ending fits them all. */
const any: ReadonlySet<Tag> = new Set();
