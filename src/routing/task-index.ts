import SearchableMap from 'minisearch/SearchableMap';
import { termsOfTask } from './finder/terms';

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
