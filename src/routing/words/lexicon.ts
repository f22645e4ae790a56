import type { RunOptions } from '../../model/run';
import { tags, type Form, type Inflection, type Language, type Tag } from '../languages/language';
import { languages } from '../languages/languages';
import type { RoutingContext } from '../task-index';
import { fold, isTypoOf } from './spelling';

export interface Entry {
  tags: Set<Tag>;
  agent?: string;
  /** Of a number, a weekday (Monday is 1) or a month. */
  value?: number;
  options?: RunOptions;
  /** It is another language's, and so says nothing of which one is being spoken. */
  isLoan?: boolean;
}

interface Found extends Entry {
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

const mostRemembered = 20_000;

/** One language's phrases, its loans from others and the agents' names, as a tree of words. */
export class Lexicon {
  readonly #root: Node = { tags: new Set(), next: new Map() };
  readonly #words = new Set<string>();
  readonly #own = new Set<Entry>();
  /** By first letter, which a typo must keep. */
  readonly #forgiven = new Map<string, Set<string>>();
  /** The words are read again at every keystroke, and for every way to cut a sentence. */
  readonly #read = new Map<string, Inflection[]>();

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
          ? [
              {
                agent: entry?.agent,
                value: entry?.value,
                options: entry?.options,
                isLoan: entry?.isLoan,
                tags,
                form,
              },
            ]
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
    if (this.#read.size > mostRemembered) this.#read.clear();
    const readings = this.#read.get(written) ?? this.#readAnew(written);
    this.#read.set(written, readings);
    return readings;
  }

  #readAnew(written: string): Inflection[] {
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
    for (const word of this.#forgiven.get(typed.charAt(0)) ?? []) if (isTypoOf(typed, word)) return word;
    return typed;
  }

  #add({ words, tag, value, options }: Phrase): Entry {
    const entry = this.#entryFor(words);
    this.#own.add(entry);
    entry.tags.add(tag);
    entry.value ??= value;
    entry.options ??= options;
    if (forgiving.has(tag)) for (const word of words) this.#forgive(word);
    return entry;
  }

  #forgive(word: string): void {
    const initial = word.charAt(0);
    this.#forgiven.set(initial, (this.#forgiven.get(initial) ?? new Set<string>()).add(word));
  }

  /** A phrase that the language has already keeps its own meaning. */
  #borrow({ words, tag, value, options, isLoan }: Phrase): void {
    const entry = this.#entryFor(words);
    if (this.#own.has(entry)) return;
    entry.tags.add(tag);
    entry.value ??= value;
    entry.options ??= options;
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

/** Stands for all tags, since a word with no ending can be any kind of word. */
const any: ReadonlySet<Tag> = new Set();

/** The agents change only with settings, so few are ever built. */
const built = new Map<string, Lexicon>();
const mostKept = 8;

/** Building one takes tens of milliseconds. A caller that must not stall can ask for each ahead of time. */
export function lexiconOf(language: Language, agents: RoutingContext['agents']): Lexicon {
  const names = agentNames(agents);
  const key = JSON.stringify([language.code, ...names]);
  const lexicon = built.get(key) ?? new Lexicon(language, names, loansTo(language));
  if (built.size >= mostKept) built.clear();
  built.set(key, lexicon);
  return lexicon;
}

interface Phrase {
  words: string[];
  tag: Tag;
  value?: number;
  options?: RunOptions;
  isLoan?: boolean;
}

/** Every phrase of a language, with its choices written out. */
function phrasesOf({ phrases, options, weekdays, months, numbers }: Language): Phrase[] {
  const wordsIn = (list: string) =>
    list
      .split(',')
      .flatMap(expand)
      .map((phrase) => phrase.trim().split(/\s+/));
  return [
    ...Object.entries(phrases).flatMap(([tag, list]) =>
      wordsIn(list).map((words) => ({ words, tag: tag as Tag })),
    ),
    ...options.flatMap(([chosen, list]) =>
      wordsIn(list).map((words) => ({ words, tag: 'option' as const, options: chosen })),
    ),
    ...numbered(weekdays, 'weekday'),
    ...numbered(months, 'month'),
    ...numbered(numbers, 'number'),
  ];
}

const lentWords =
  tags(`option filler remark task newTask diff changes summary status standup fresh same scratch again value
  today yesterday weekday weekUnit weekend last`);
const lentVerbs = tags('resume review inspect takeOver retry rerun stop close');
/** In words. Anything longer is no loan, but a sentence in the other language. */
const longestLoan = 3;
const longestLoanVerb = 2;

/** What people who speak `language` take from the others: "abi, what did we do geçen hafta", "double-check etsin". */
function loansTo(language: Language): Phrase[] {
  const { afterLoanVerb } = language;
  const endings = afterLoanVerb === undefined ? [] : expand(afterLoanVerb);
  return languages
    .filter((other) => other !== language)
    .flatMap(phrasesOf)
    .filter(({ words }) => words.length <= longestLoan && words.join('').length > 2)
    .flatMap((phrase) => {
      if (lentWords.has(phrase.tag)) return [{ ...phrase, isLoan: true }];
      if (!lentVerbs.has(phrase.tag) || phrase.words.length > longestLoanVerb) return [];
      return endings.map((ending) =>
        ending ? { ...phrase, words: [...phrase.words, ending] } : { ...phrase, isLoan: true },
      );
    });
}

function numbered(list: string, tag: Tag): Phrase[] {
  return list
    .split(/\s+/)
    .flatMap((spellings, at) =>
      spellings.split('|').map((each) => ({ words: each.split('-'), tag, value: at + 1 })),
    );
}

function expand(pattern: string): string[] {
  const choice = /\(([^()]*)\)/.exec(pattern);
  if (!choice) return [pattern];
  return (choice[1] ?? '').split('|').flatMap((option) => expand(pattern.replace(choice[0], option)));
}

/**
 * With what dictation makes of them. Known whether or not they are installed, so that asking for a missing one gets
 * an answer that says so.
 */
const nicknames = {
  claude: [
    'claude',
    'claude code',
    'claudecode',
    'claude cli',
    'cc',
    'klod',
    'klaud',
    'clod',
    'claud',
    'cloud code',
    'clawed',
  ],
  codex: ['codex', 'codex cli', 'openai codex', 'kodeks', 'kodex', 'codecs', 'code x', 'codeks'],
  gemini: ['gemini', 'gemini cli', 'cemini', 'jemini', 'gemini ai'],
  qwen: ['qwen', 'qwen code', 'quen'],
  copilot: ['copilot', 'co pilot', 'github copilot', 'copilot cli', 'kopilot'],
  opencode: ['opencode', 'open code', 'oc', 'open kod', 'opencod'],
};

/** Each name that an agent goes by, with its id. The shell takes no messages, so "use the shell" is a follow-up. */
function agentNames(agents: RoutingContext['agents']): Map<string, string> {
  const names = new Map(
    Object.entries(nicknames).flatMap(([id, list]) => list.map((name) => [name, id] as const)),
  );
  for (const { id, name } of agents.filter((agent) => agent.id !== 'shell'))
    for (const written of [name, id]) {
      const words = fold(written).match(/[\p{L}\p{N}]+/gu);
      if (words) names.set(words.join(' '), id);
    }
  return names;
}
