import SearchableMap from 'minisearch/SearchableMap';
import { termsOfCard } from './finder/terms';

/** What the router knows of a task. */
export interface TaskCard {
  number: number;
  projectId: string;
  projectName: string;
  title: string;
  formerTitles: string[];
  goal: string;
  status: 'open' | 'done' | 'archived';
  runs: {
    number: number;
    agent: string;
    role: 'work' | 'review';
    failed: boolean;
    /** When its turns took place, in epoch milliseconds. */
    times: number[];
    prompts: string[];
    files: string[];
  }[];
}

/** The tasks, and for each term how strongly each task holds it. */
export class TaskIndex {
  readonly #cards = new Map<number, TaskCard>();
  readonly #termsByTask = new Map<number, Map<string, number>>();
  readonly #tasksByTerm = new SearchableMap<Map<number, number>>();

  /** Adds a task, or replaces the one with its number. */
  put(card: TaskCard): void {
    this.#cards.set(card.number, card);
    this.#reindex(card.number, termsOfCard(card));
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
    return this.#tasksByTerm;
  }

  #reindex(number: number, terms: Map<string, number>): void {
    const before = this.#termsByTask.get(number);
    for (const term of before?.keys() ?? []) {
      if (terms.has(term)) continue;
      const holders = this.#tasksByTerm.get(term);
      holders?.delete(number);
      if (holders?.size === 0) this.#tasksByTerm.delete(term);
    }
    for (const [term, strength] of terms)
      if (before?.get(term) !== strength)
        this.#tasksByTerm.fetch(term, () => new Map()).set(number, strength);
    this.#termsByTask.set(number, terms);
  }
}
