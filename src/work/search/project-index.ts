import pLimit from 'p-limit';
import { inSlices } from '../../changes/change-detector';
import type { Task } from '../../model/task';
import type { Store } from '../../store/store';
import { WordIndex, type Term } from '../../store/word-index';
import { mergedInto } from '../core/task-state';
import { passagesOf, type Passage } from './passages';
import { eachWord } from './tokenize';

/** What one mention counts for. People remember their own words better than an agent's. */
const weightIn: Record<Passage['in'], number> = {
  title: 24,
  goal: 2,
  notes: 4,
  memory: 4,
  prompt: 3,
  finding: 2,
  path: 2,
  answer: 1,
};

/** Past this, most of the index is outdated entries, and rebuilding it frees their memory. */
const maxWaste = 1;

const pageSize = 200;

/** The words of one project's tasks. It only notes what changes, and catches up when it is next asked. */
export class ProjectIndex {
  private words = new WordIndex<number>();
  /** A fingerprint of each indexed task, to find out which ones changed when an event names none. */
  private readonly stamps = new Map<number, string>();
  private readonly stale = new Set<number>();
  private unsure = true;
  private readonly queue = pLimit(1);

  constructor(private readonly store: Store) {}

  changed(task: number | undefined): void {
    if (task === undefined) this.unsure = true;
    else this.stale.add(task);
  }

  /** Task numbers, best first. */
  find(terms: Term[], limit: number): Promise<{ key: number; score: number }[]> {
    return this.queue(async () => {
      await inSlices(this.catchUp(), () => undefined).catch((error: unknown) => {
        this.forget();
        throw error;
      });
      return this.words.find(terms, limit);
    });
  }

  private forget(): void {
    this.words = new WordIndex();
    this.stamps.clear();
    this.unsure = true;
  }

  /** Yields wherever it may pause. What changes meanwhile is left for the next time. */
  private *catchUp(): Generator<void> {
    if (this.words.waste > maxWaste) this.forget();
    const due = new Set(this.stale);
    this.stale.clear();
    if (this.unsure) {
      this.unsure = false;
      const gone = new Set(this.stamps.keys());
      for (const task of this.allTasks()) {
        gone.delete(task.number);
        if (due.delete(task.number) || this.stamps.get(task.number) !== this.stampOf(task))
          yield* this.add(task);
        yield;
      }
      for (const number of gone) due.add(number);
    }
    for (const number of due) {
      const task = this.store.first('task', { number });
      if (task) yield* this.add(task);
      else if (this.stamps.delete(number)) this.words.remove(number);
    }
  }

  private *add(task: Task): Generator<void> {
    this.stamps.set(task.number, this.stampOf(task));
    // All that a merged task said is found in the one that it points to.
    if (mergedInto(task) !== undefined) {
      this.words.remove(task.number);
      return;
    }
    const weights = new Map<string, number>();
    for (const passage of passagesOf(this.store, new Map([[task.id, task]]))) {
      const weight = weightIn[passage.in];
      eachWord(passage.text, (word) => weights.set(word, (weights.get(word) ?? 0) + weight));
      yield;
    }
    const post = this.words.begin(task.number);
    let posted = 0;
    for (const [word, weight] of weights) {
      post(word, weight);
      if (++posted % 1000 === 0) yield;
    }
  }

  private *allTasks(): Generator<Task> {
    for (let from = 1; ;) {
      const page = this.store.pick(
        'task',
        ['number'],
        { number: { from } },
        { order: 'number', limit: pageSize },
      );
      for (const { number } of page) {
        yield* this.store.find('task', { number });
        from = number + 1;
      }
      if (page.length < pageSize) return;
    }
  }

  private stampOf({ id, touchedAt, title, notes }: Task): string {
    const counts = (['message', 'turn', 'finding', 'fact'] as const).map((kind) =>
      this.store.count(kind, { taskId: id }),
    );
    return [touchedAt, title, notes.length, ...counts].join();
  }
}
