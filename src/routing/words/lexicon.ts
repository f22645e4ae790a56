import { tags, type Form, type Inflection, type Language, type Tag } from '../languages/language';
import { languages } from '../languages/languages';
import type { RoutingContext } from '../task-index';
import { bookOf, PhraseBook, type Meaning, type Phrase } from './phrase-book';
import { fold, isTypoOf } from './spelling';

/** `length` is in words. */
type Found = Meaning & { tags: Set<Tag>; form: Form; length: number };

/** The words worth recognising through a typo. */
const forgiving =
  tags(`resume goTo review inspect retry try stop close show give takeOver again instead status
  standup task newTask agent diff changes fresh same scratch yesterday weekday finished`);

const mostRemembered = 20_000;

/** Stands for all tags, since a word with no ending can be any kind of word. */
const any: ReadonlySet<Tag> = new Set();

/** One language's phrases, its loans from others and the agents' names. A phrase is written out when its first word is met. */
export class Lexicon {
  readonly #own: PhraseBook[];
  readonly #lenders: PhraseBook[];
  readonly #words: Set<string>;
  readonly #forgiven: string[];
  /** By first word, and then by the whole phrase. */
  readonly #senses = new Map<string, Map<string, Phrase[]>>();
  /** The words are read again at every keystroke, and for every way to cut a sentence. */
  readonly #read = new Map<string, Inflection[]>();

  constructor(
    readonly language: Language,
    names: PhraseBook,
  ) {
    this.#own = [bookOf(language), names];
    this.#lenders = languages.filter((other) => other !== language).map(bookOf);
    this.#forgiven = [...new Set(this.#own.flatMap((book) => book.words((tag) => forgiving.has(tag))))];
    this.#words = new Set([
      ...this.#own.flatMap((book) => book.words(() => true)),
      ...this.#lenders.flatMap((book) => book.words((tag) => isLent(tag, language))),
    ]);
  }

  #beginningWith(word: string): Map<string, Phrase[]> | undefined {
    if (!this.#words.has(word) || this.#senses.has(word)) return this.#senses.get(word);
    const own = this.#own.flatMap((book) => book.beginningWith(word));
    // A phrase that the language has already keeps its own meaning.
    const loans = this.#lenders
      .flatMap((book) => book.beginningWith(word, (tag) => isLent(tag, this.language)))
      .flatMap((phrase) => asLoans(phrase, this.language))
      .filter((loan) => !own.some(({ text }) => text === loan.text));
    const senses = new Map<string, Phrase[]>();
    for (const phrase of [...own, ...loans])
      senses.set(phrase.text, [...(senses.get(phrase.text) ?? []), phrase]);
    this.#senses.set(word, senses);
    return senses;
  }

  /** The longest phrase with which the words begin. Only its last word may have an ending. */
  longest(words: readonly Inflection[][]): Found | undefined {
    let found: Found | undefined;
    let start = '';
    for (const [at, readings] of words.entries()) {
      const fits = readings.flatMap(({ stem, form, of }) =>
        (this.#beginningWith((at > 0 && words[0]?.[0]?.stem) || stem)?.get(start + stem) ?? []).flatMap(
          (sense) => (of === any || of.has(sense.tag) ? { ...sense, form } : []),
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
    return [whole, ...inflected.filter(({ stem }) => stem.length >= 5)].map((reading) => ({
      ...reading,
      stem: this.#forgiven.find((word) => isTypoOf(reading.stem, word)) ?? reading.stem,
    }));
  }
}

/** By language and agents, which change only with settings. */
const built = new Map<string, Lexicon>();

export function lexiconOf(language: Language, agents: RoutingContext['agents']): Lexicon {
  const key = JSON.stringify([language.code, agents.map(({ id, name }) => [id, name])]);
  const lexicon = built.get(key) ?? new Lexicon(language, namesOf(agents));
  built.set(key, lexicon);
  return lexicon;
}

const lentWords =
  tags(`option filler remark task newTask diff changes summary status standup fresh same scratch again value
  today yesterday weekday weekUnit weekend last`);
const lentVerbs = tags('resume review inspect takeOver retry rerun stop close');
const isLent = (tag: Tag, to: Language) => lentWords.has(tag) || (lentVerbs.has(tag) && !!to.afterLoanVerb);

/** What people take from another language: "abi, what did we do geçen hafta", "double-check etsin". Loans are short. */
function asLoans(phrase: Phrase, { afterLoanVerb = [] }: Language): Phrase[] {
  const { text, tag, meaning } = phrase;
  const loan = { text, tag, meaning: { ...meaning, isLoan: true } };
  if (text.length <= 2 || text.split(' ').length > (lentVerbs.has(tag) ? 2 : 3)) return [];
  if (lentWords.has(tag)) return [loan];
  return [loan, ...afterLoanVerb.map((ending) => ({ text: `${text} ${ending}`, tag }))];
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

/** The shell takes no messages, so "use the shell" is a follow-up. */
function namesOf(agents: RoutingContext['agents']): PhraseBook {
  const spelt = (name: string) =>
    fold(name)
      .match(/[\p{L}\p{N}]+/gu)
      ?.join(' ') ?? [];
  const custom = agents
    .filter(({ id }) => id !== 'shell' && !Object.hasOwn(builtIn, id))
    .map(({ id, name }) => [id, [name, id].flatMap(spelt).join()] as const);
  return new PhraseBook(
    [...Object.entries(builtIn), ...custom].map(([agent, names]) => ['agent', names, { agent }]),
  );
}
