import { pacer } from '../platform/pacer';
import type { Records } from './records';
import {
  entryFor,
  readCards,
  readPostings,
  readWords,
  savedNumber,
  type IndexEntry,
  type Indexer,
} from './saved-index';
import type { Tables } from './tables';

export type { IndexEntry, Indexer };

/** An inverted index of tasks, which go by their numbers. */
export interface WordIndex<Card> {
  readonly cards: ReadonlyMap<number, Card>;
  /** The words that begin so. Some may have no holders left. */
  words(prefix: string): string[];
  /** The tasks that have this word, each with its weight there. */
  holders(word: string): ReadonlyMap<number, number>;
}

export class MemoryIndex<Card> implements WordIndex<Card> {
  readonly cards = new Map<number, Card>();
  private readonly byWord = new Map<string, Map<number, number>>();
  private readonly byTask = new Map<number, Map<number, number>[]>();

  put(number: number, { words, card }: IndexEntry<Card>): void {
    this.remove(number);
    this.cards.set(number, card);
    const lists = [...words].map(([word, weight]) =>
      entryFor(this.byWord, word, () => new Map<number, number>()).set(number, weight),
    );
    this.byTask.set(number, lists);
  }

  remove(number: number): void {
    for (const holders of this.byTask.get(number) ?? []) holders.delete(number);
    this.byTask.delete(number);
    this.cards.delete(number);
  }

  words(prefix: string): string[] {
    return [...this.byWord.keys()].filter((word) => word.startsWith(prefix));
  }

  holders(word: string): ReadonlyMap<number, number> {
    return this.byWord.get(word) ?? new Map();
  }
}

/** The index that a snapshot holds, read from the disk word by word, under one in memory of the tasks that changed since. */
export class StoreIndex<Card> implements WordIndex<Card> {
  readonly cards = new Map<number, Card>();
  /** The tables whose snapshot this began from. It stays right over a later one, which only knows more. */
  readonly origin: Tables;
  private readonly recent = new MemoryIndex<Card>();
  /** By task id: the revision at which it was read into `recent`, and the number that it had. */
  private readonly read = new Map<string, { revision: number; number?: number }>();
  /** The numbers whose saved postings are out of date, each with the id of the last task to have it. */
  private readonly outdated = new Map<number, string>();
  /** The tasks that the snapshot's index lacks: all of them, when it has none. */
  private unsaved: string[] | undefined;

  constructor(
    private readonly indexer: Indexer<Card>,
    private readonly records: Records,
    private readonly tables: () => Tables,
  ) {
    this.origin = tables();
  }

  /** The ids of the tasks that `catchUp` has to read. */
  async behind(): Promise<string[]> {
    this.unsaved ??= await this.loadCards();
    const { revisions } = this.origin;
    const due = [...new Set([...this.unsaved, ...revisions.keys()])];
    return due.filter((id) => this.read.get(id)?.revision !== (revisions.get(id) ?? 0));
  }

  async catchUp(): Promise<void> {
    const pause = pacer();
    for (const id of await this.behind()) {
      const revision = this.origin.revisions.get(id) ?? 0;
      const task = this.records.get('task', id);
      const entry = task && (await this.indexer.read(this.records, task));
      const former = this.read.get(id)?.number ?? savedNumber(this.tables(), this.indexer, id);
      if (former !== undefined) this.remove(former, id);
      if (task && entry) this.put(task.number, id, entry);
      this.read.set(id, { revision, number: task?.number });
      await pause();
    }
  }

  words(prefix: string): string[] {
    return [...new Set([...readWords(this.tables(), this.indexer, prefix), ...this.recent.words(prefix)])];
  }

  holders(word: string): ReadonlyMap<number, number> {
    const holders = new Map(this.recent.holders(word));
    for (const posting of readPostings(this.tables(), this.indexer, word)) {
      const number = posting >>> 8;
      if (!this.outdated.has(number) && this.cards.has(number)) holders.set(number, posting & 255);
    }
    return holders;
  }

  private put(number: number, id: string, entry: IndexEntry<Card>): void {
    this.outdated.set(number, id);
    this.recent.put(number, entry);
    this.cards.set(number, entry.card);
  }

  private remove(number: number, id: string): void {
    if ((this.outdated.get(number) ?? id) !== id) return;
    this.outdated.set(number, id);
    this.recent.remove(number);
    this.cards.delete(number);
  }

  private async loadCards(): Promise<string[]> {
    const pages = readCards<Card>(this.tables, this.indexer);
    if (!pages) return this.records.pick('task', ['id']).map(({ id }) => id);
    const pause = pacer();
    for (const page of pages) {
      for (const [number, card] of page) this.cards.set(number, card);
      await pause();
    }
    return [];
  }
}
