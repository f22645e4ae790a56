import type { Form, Inflection, Language } from '../languages/language';
import type { Tag } from '../languages/tag';
import { isSlipOf } from './is-slip-of';

export interface Entry {
  tags: Set<Tag>;
  agent?: string;
  /** Of a number, a weekday (Monday is 1) or a month. */
  value?: number;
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
const forgiving = new Set<Tag>([
  ...([
    'resume',
    'goTo',
    'review',
    'retry',
    'stop',
    'close',
    'show',
    'give',
    'takeOver',
    'again',
    'status',
  ] as const),
  ...(['task', 'newTask', 'agent', 'diff', 'changes', 'fresh', 'yesterday', 'weekday', 'finished'] as const),
]);

/** One language's phrases and the agents' names, as a tree of words. */
export class Lexicon {
  readonly #root: Node = { tags: new Set(), next: new Map() };
  readonly #words = new Set<string>();
  readonly #forgiven = new Set<string>();

  constructor(
    readonly language: Language,
    agentNames: ReadonlyMap<string, string>,
  ) {
    for (const [tag, list] of Object.entries(language.phrases))
      for (const phrase of list.split(',').flatMap(expand)) this.#add(phrase, tag as Tag);
    for (const [name, id] of agentNames) this.#add(name, 'agent').agent = id;
    this.#addCounted(language.weekdays, 'weekday');
    this.#addCounted(language.months, 'month');
    this.#addCounted(language.numbers, 'number');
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
        return tags.length > 0 ? [{ agent: entry?.agent, value: entry?.value, tags, form }] : [];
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
    for (const word of this.#forgiven) if (isSlipOf(typed, word)) return word;
    return typed;
  }

  #add(phrase: string, tag: Tag): Entry {
    let node = this.#root;
    for (const word of phrase.trim().split(/\s+/)) {
      const next = node.next.get(word) ?? { tags: new Set(), next: new Map() };
      node.next.set(word, next);
      node = next;
      this.#words.add(word);
      if (forgiving.has(tag)) this.#forgiven.add(word);
    }
    node.tags.add(tag);
    return node;
  }

  #addCounted(list: string, tag: Tag): void {
    for (const [index, spellings] of list.split(/\s+/).entries())
      for (const word of spellings.split('|')) this.#add(word, tag).value = index + 1;
  }
}

/** Stands for every tag: a word with no ending fits them all. */
const any: ReadonlySet<Tag> = new Set();

function expand(pattern: string): string[] {
  const choice = /\(([^()]*)\)/.exec(pattern);
  if (!choice) return [pattern];
  return (choice[1] ?? '').split('|').flatMap((option) => expand(pattern.replace(choice[0], option)));
}
