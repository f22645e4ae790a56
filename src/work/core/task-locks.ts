import pLimit, { type LimitFunction } from 'p-limit';
import type { Listeners } from '../../platform/listeners';

/** A task's number, or the list of projects. */
type Key = number | 'catalog';

/** Runs the slow changes to one task one at a time, so that two Continues start one process. */
export class TaskLocks {
  private readonly locks = new Map<Key, { limit: LimitFunction; users: number }>();

  constructor(private readonly changes: Listeners<number | undefined>) {}

  run<T>(key: Key, action: () => Promise<T>): Promise<T> {
    const lock = this.locks.get(key) ?? { limit: pLimit(1), users: 0 };
    this.locks.set(key, lock);
    lock.users++;
    return lock.limit(action).finally(() => {
      if (--lock.users > 0) return;
      this.locks.delete(key);
      if (key !== 'catalog') this.changes.emit(key);
    });
  }

  /** Resolves once everything that is under way now has ended. */
  async settled(): Promise<void> {
    await Promise.all([...this.locks.values()].map(({ limit }) => limit(() => undefined)));
  }

  isBusy(task: number): boolean {
    return this.locks.has(task);
  }
}
