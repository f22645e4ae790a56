import SearchableMap from 'minisearch/SearchableMap';
import { languages } from './languages/languages';
import { fold } from './words/spelling';

/** What the router keeps of a task. */
export interface TaskCard {
  number: number;
  projectId: string;
  title: string;
  status: 'open' | 'done' | 'archived';
  runs: RunCard[];
}

interface RunCard {
  number: number;
  agent: string;
  role: 'work' | 'review';
  failed: boolean;
  /** When its turns took place, in epoch milliseconds. */
  times: number[];
}

/** A card with the texts by which its task is found. Only their terms are kept. */
export interface TaskText extends TaskCard {
  projectName: string;
  formerTitles: string[];
  goal: string;
  runs: (RunCard & { prompts: string[]; answer?: string; files: string[] })[];
}

/** The tasks, and for each term how strongly each task holds it. */
export class TaskIndex {
  readonly #cards = new Map<number, TaskCard>();
  readonly #termsByTask = new Map<number, Map<string, number>>();
  readonly #tasksByTerm = new Map<string, Map<number, number>>();
  /** The same, for words that are shortened or mistyped. It is far slower to walk, so only new terms touch it. */
  readonly #tree = new SearchableMap<Map<number, number>>();

  /** Adds a task, or replaces the one with its number. */
  put(task: TaskText): void {
    this.#cards.set(task.number, cardOf(task));
    this.#reindex(task.number, termsOfTask(task));
  }

  remove(number: number): void {
    this.#reindex(number, new Map());
    this.#cards.delete(number);
    this.#termsByTask.delete(number);
  }

  get cards(): ReadonlyMap<number, TaskCard> {
    return this.#cards;
  }

  get terms(): Pick<SearchableMap<ReadonlyMap<number, number>>, 'get' | 'atPrefix' | 'fuzzyGet'> {
    return this.#tree;
  }

  #reindex(number: number, terms: Map<string, number>): void {
    const before = this.#termsByTask.get(number);
    for (const term of before?.keys() ?? []) {
      if (terms.has(term)) continue;
      const holders = this.#tasksByTerm.get(term);
      holders?.delete(number);
      if (holders?.size !== 0) continue;
      this.#tasksByTerm.delete(term);
      this.#tree.delete(term);
    }
    for (const [term, strength] of terms)
      if (before?.get(term) !== strength) this.#holdersOf(term).set(number, strength);
    this.#termsByTask.set(number, terms);
  }

  #holdersOf(term: string): Map<number, number> {
    const known = this.#tasksByTerm.get(term);
    if (known) return known;
    const holders = new Map<number, number>();
    this.#tasksByTerm.set(term, holders);
    this.#tree.set(term, holders);
    return holders;
  }
}

function cardOf({ number, projectId, title, status, runs }: TaskText): TaskCard {
  const runCard = ({ number, agent, role, failed, times }: RunCard) => ({
    number,
    agent,
    role,
    failed,
    times,
  });
  return { number, projectId, title, status, runs: runs.map(runCard) };
}

/** Everything a decision depends on, beside the words. */
export interface RoutingContext {
  tasks: TaskIndex;
  /** The number of the person's current task. */
  focus?: number;
  /** The project they are looking at. Without it, the focus's. */
  projectId?: string;
  projects?: readonly { id: string; name: string }[];
  now: number;
  timeZone: string;
  agents: readonly { id: string; name: string }[];
}

/** A term at least this strong is in one of the task's titles. */
export const titleStrength = 0.85;

/** How strongly each term speaks for a task, from 0 to 1. The text read is bounded, however long the task has run. */
function termsOfTask(task: TaskText): Map<string, number> {
  const terms = new Map<string, number>();
  const add = (texts: string[], characters: number, strength: number) => {
    for (const text of texts)
      for (const term of termsOf(text.slice(0, characters)))
        terms.set(term, Math.max(strength, terms.get(term) ?? 0));
  };
  const prompts = task.runs.flatMap((run) => run.prompts);
  const files = [...new Set(task.runs.flatMap((run) => run.files))];
  add([task.title], 300, 1);
  add(task.formerTitles.slice(-5), 300, titleStrength);
  add([task.goal], 200, 0.6);
  if (task.goal.length > 200) add([task.goal], 2000, 0.42);
  add([...prompts.slice(0, 4), ...prompts.slice(4).slice(-12)], 300, 0.5);
  add(
    task.runs.slice(-3).flatMap((run) => run.answer ?? []),
    300,
    0.4,
  );
  add(files.slice(-60), 200, 0.5);
  add([task.projectName, ...new Set(task.runs.slice(-20).map((run) => run.agent))], 100, 0.5);
  return terms;
}

/** The words of a text that could tell tasks apart, with `camelCase` and `kebab-case` taken to pieces. */
export function wordsOf(text: string): string[] {
  return piecesOf(text).filter((word) => !isStopWord(word));
}

/** Its words, and each compound written as one: "round-trip" is also "roundtrip". */
function termsOf(text: string): string[] {
  if (!/[-_.][\p{L}\p{N}]|\p{Ll}\p{Lu}/u.test(text)) return wordsOf(text);
  const compounds = (text.match(/[\p{L}\p{N}]+(?:[-_.][\p{L}\p{N}]+)*/gu) ?? []).flatMap((chunk) => {
    const pieces = /^\p{L}?\p{Ll}*$/u.test(chunk) ? [] : piecesOf(chunk);
    return pieces.length > 1 ? [pieces.join('')] : [];
  });
  return [...wordsOf(text), ...compounds];
}

export function piecesOf(text: string): string[] {
  const spaced = text
    .replace(/n['’]t\b/g, 'nt')
    .replace(/(?<=[\p{L}\p{N}])['’]\p{L}+/gu, '')
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2');
  return (fold(spaced).match(/\d+(?:\.\d+)+|[\p{L}\p{N}]+/gu) ?? []).filter((word) => word.length <= 40);
}

const stopWords = new Set(languages.flatMap((language) => [...language.stopWords]));

export const isStopWord = (word: string) => stopWords.has(word);
