import type { RunOptions } from '../../model/run';
import { tags, type Form, type Inflection, type Language, type Tag } from '../languages/language';
import { languages } from '../languages/languages';
import type { RoutingContext } from '../task-index';
import { fold, isTypoOf } from './spelling';

export interface Meaning {
  agent?: string;
  /** Of a number, a weekday (Monday is 1) or a month. */
  value?: number;
  options?: RunOptions;
  /** It is another language's, and so says nothing of which one is being spoken. */
  isLoan?: boolean;
}

/** Folded words with single spaces between them, in one of their senses. */
interface Phrase {
  text: string;
  tag: Tag;
  meaning?: Meaning;
}

/** `length` is in words. */
type Found = Meaning & { tags: Set<Tag>; form: Form; length: number };

/** The words worth recognising through a typo. */
const forgiving =
  tags(`resume goTo review inspect retry try stop close show give takeOver again instead status
  standup task newTask agent diff changes fresh same scratch yesterday weekday finished`);

const mostRemembered = 20_000;

/** Stands for all tags, since a word with no ending can be any kind of word. */
const any: ReadonlySet<Tag> = new Set();

/** One language's phrases, its loans from others and the agents' names. */
export class Lexicon {
  readonly #senses = new Map<string, Phrase[]>();
  readonly #words = new Set<string>();
  readonly #forgiven = new Set<string>();
  /** The words are read again at every keystroke, and for every way to cut a sentence. */
  readonly #read = new Map<string, Inflection[]>();

  constructor(readonly language: Language) {}

  add(phrase: Phrase, isOwn: boolean): void {
    this.#senses.set(phrase.text, [...(this.#senses.get(phrase.text) ?? []), phrase]);
    const isForgiven = isOwn && forgiving.has(phrase.tag);
    for (const word of phrase.text.split(' ')) {
      this.#words.add(word);
      if (isForgiven) this.#forgiven.add(word);
    }
  }

  has(text: string): boolean {
    return this.#senses.has(text);
  }

  /** The longest phrase with which the words begin. Only its last word may have an ending. */
  longest(words: readonly Inflection[][]): Found | undefined {
    let found: Found | undefined;
    let start = '';
    for (const [at, readings] of words.entries()) {
      const fits = readings.flatMap(({ stem, form, of }) =>
        (this.#senses.get(start + stem) ?? []).flatMap((sense) =>
          of === any || of.has(sense.tag) ? { ...sense, form } : [],
        ),
      );
      const meaning = fits.reduce<Meaning>((all, fit) => ({ ...fit.meaning, ...all }), {});
      if (fits[0])
        found = { ...meaning, form: fits[0].form, tags: new Set(fits.map(({ tag }) => tag)), length: at + 1 };
      if (!this.#words.has(readings[0]?.stem ?? '')) break;
      start += `${readings[0]?.stem} `;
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
    const whole: Inflection = { stem: written.replaceAll("'", ''), form: 'plain', of: any };
    const inflected = this.language.inflections(written);
    const known = inflected.filter(({ stem }) => this.#words.has(stem));
    if (this.#words.has(whole.stem) || known.length > 0) return [whole, ...known];
    const forgiven = [...this.#forgiven];
    return [whole, ...inflected.filter(({ stem }) => stem.length >= 5)].map((reading) => ({
      ...reading,
      stem: forgiven.find((word) => isTypoOf(reading.stem, word)) ?? reading.stem,
    }));
  }
}

/** By language and custom agents, which change only with settings. */
const built = new Map<string, Lexicon>();

export function lexiconOf(language: Language, agents: RoutingContext['agents']): Lexicon {
  const steps = building(language, agents);
  for (let step = steps.next(); ; step = steps.next()) if (step.done) return step.value;
}

/** Building a lexicon takes tens of milliseconds. This yields on the way, for a caller that must not stall. */
export function* building(language: Language, agents: RoutingContext['agents']): Generator<void, Lexicon> {
  const custom = customNames(agents);
  const key = JSON.stringify([language.code, custom]);
  const ready = built.get(key);
  if (ready) return ready;

  const lexicon = new Lexicon(language);
  for (const phrases of [...listsOf(language), () => [...nicknames(), ...custom]]) {
    for (const phrase of phrases()) lexicon.add(phrase, true);
    yield;
  }
  // A phrase that the language has already keeps its own meaning.
  const loans: Phrase[] = [];
  for (const phrases of languages.flatMap((other) => (other === language ? [] : listsOf(other, isLent)))) {
    loans.push(
      ...phrases()
        .flatMap((phrase) => asLoans(phrase, language))
        .filter(({ text }) => !lexicon.has(text)),
    );
    yield;
  }
  for (const loan of loans) lexicon.add(loan, false);
  built.set(key, lexicon);
  return lexicon;
}

/** A language's phrases, list by list, each with its choices written out when it is called. */
function listsOf(
  { phrases, options, weekdays, months, numbers }: Language,
  isWanted: (tag: Tag) => boolean = () => true,
) {
  const numbered = (list: string, tag: Tag) =>
    list
      .split(/\s+/)
      .map((names, at) => [tag, names.replaceAll('|', ',').replaceAll('-', ' '), { value: at + 1 }] as const);
  const lists: (readonly [Tag, string, Meaning?])[] = [
    ...(Object.entries(phrases) as [Tag, string][]),
    ...options.map(([chosen, list]) => ['option', list, { options: chosen }] as const),
    ...numbered(weekdays, 'weekday'),
    ...numbered(months, 'month'),
    ...numbered(numbers, 'number'),
  ];
  return lists
    .filter(([tag]) => isWanted(tag))
    .map(
      ([tag, list, meaning]) =>
        (): Phrase[] =>
          list
            .split(',')
            .flatMap(expand)
            .map((text) => ({ text, tag, meaning })),
    );
}

function expand(pattern: string): string[] {
  const choice = /\(([^()]*)\)/.exec(pattern);
  if (!choice) return [pattern.trim().replace(/\s\s+/g, ' ')];
  return (choice[1] ?? '').split('|').flatMap((option) => expand(pattern.replace(choice[0], option)));
}

const lentWords =
  tags(`option filler remark task newTask diff changes summary status standup fresh same scratch again value
  today yesterday weekday weekUnit weekend last`);
const lentVerbs = tags('resume review inspect takeOver retry rerun stop close');
const isLent = (tag: Tag) => lentWords.has(tag) || lentVerbs.has(tag);

/** What people take from another language: "abi, what did we do geçen hafta", "double-check etsin". Loans are short. */
function asLoans(phrase: Phrase, { afterLoanVerb }: Language): Phrase[] {
  const { text, tag, meaning } = phrase;
  const loan = { text, tag, meaning: { ...meaning, isLoan: true } };
  if (text.length <= 2 || text.split(' ').length > (lentVerbs.has(tag) ? 2 : 3)) return [];
  if (lentWords.has(tag)) return [loan];
  return afterLoanVerb ? [loan, ...afterLoanVerb.map((ending) => ({ text: `${text} ${ending}`, tag }))] : [];
}

/** With what dictation makes of them. A missing agent is known too, so that asking for it gets an answer that says so. */
const builtIn: Record<string, string> = {
  claude: 'claude,claude code,claudecode,claude cli,cc,klod,klaud,clod,claud,cloud code,clawed',
  codex: 'codex,codex cli,openai codex,kodeks,kodex,codecs,code x,codeks',
  gemini: 'gemini,gemini cli,cemini,jemini,gemini ai',
  qwen: 'qwen,qwen code,quen',
  copilot: 'copilot,co pilot,github copilot,copilot cli,github copilot cli,kopilot',
  opencode: 'opencode,open code,oc,open kod,opencod',
};

const nameOf = (agent: string, text: string): Phrase => ({ text, tag: 'agent', meaning: { agent } });

const nicknames = () =>
  Object.entries(builtIn).flatMap(([id, list]) => list.split(',').map((name) => nameOf(id, name)));

/** The shell takes no messages, so "use the shell" is a follow-up. */
function customNames(agents: RoutingContext['agents']): Phrase[] {
  return agents
    .filter(({ id }) => id !== 'shell' && !Object.hasOwn(builtIn, id))
    .flatMap(({ id, name }) =>
      [name, id].flatMap((written) => {
        const words = fold(written).match(/[\p{L}\p{N}]+/gu);
        return words ? nameOf(id, words.join(' ')) : [];
      }),
    );
}
