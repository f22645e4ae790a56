import type { Listeners } from '../../platform/listeners';

/** A task's number, or the list of projects. */
type Key = number | 'catalog';

/** Runs the slow changes to one task one at a time, so that two Continues start one process. */
export class TaskLocks {
  private readonly tails = new Map<Key, Promise<unknown>>();

  constructor(private readonly changes: Listeners<number | undefined>) {}

  run<T>(key: Key, action: () => Promise<T>): Promise<T> {
    const outcome = (this.tails.get(key) ?? Promise.resolve()).then(action);
    const release = () => {
      if (this.tails.get(key) !== tail) return;
      this.tails.delete(key);
      if (key !== 'catalog') this.changes.emit(key);
    };
    const tail = outcome.then(release, release);
    this.tails.set(key, tail);
    return outcome;
  }

  /** Resolves once everything that is under way now has ended. */
  async settled(): Promise<void> {
    await Promise.all(this.tails.values());
  }

  isBusy(task: number): boolean {
    return this.tails.has(task);
  }
}
