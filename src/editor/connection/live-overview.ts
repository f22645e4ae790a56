import { EventEmitter } from 'vscode';
import { nextOverview } from '../../contract/overview';
import type { Overview, RunSummary, TaskSummary } from '../../contract/summaries';
import { coalesced } from '../ui/coalesced';
import type { ErrorReporter } from '../ui/notifications';
import type { OwnerConnection } from './owner-connection';

/** The tasks that have changed, as they are now; a deleted one is undefined. Undefined when any task may have changed. */
export type TaskChanges = Map<number, TaskSummary | undefined> | undefined;

/** Beyond this, reading everything is cheaper than naming each task. */
const mostNamed = 100;

/** The latest overview, read once for the tree, the badge and the status bar. */
export class LiveOverview {
  /** Absent until the first answer. It stays while the owner is away. */
  current: Overview | undefined;

  private readonly changes = new EventEmitter<TaskChanges>();

  /** Also fires, with no tasks, when the connection's state changes. */
  readonly onChange = this.changes.event;

  constructor(devam: OwnerConnection, errors: ErrorReporter) {
    let unread: Set<number> | undefined;
    const read = coalesced(async () => {
      const named = unread && unread.size <= mostNamed ? [...unread] : undefined;
      unread = new Set();
      const { overview, tasks } = await nextOverview(devam, this.current, named).catch((error: unknown) => {
        unread = undefined;
        throw error;
      });
      this.current = overview;
      this.changes.fire(
        tasks && new Map(named?.map((task) => [task, tasks.find(({ number }) => number === task)])),
      );
    });
    devam.onEvent((event) => {
      if (event.type !== 'changed') return;
      if (!event.tasks) unread = undefined;
      for (const task of event.tasks ?? []) unread?.add(task);
      errors.quietly(read());
    });
    devam.onState(() => this.changes.fire(new Map()));
  }

  /** A run of a task that has a live one. The default is its current run. */
  liveRun(task: number | undefined, run?: number): RunSummary | undefined {
    const live = this.current?.live.find(({ number }) => number === task);
    return live?.runs.find(({ number }) => number === (run ?? live.currentRun));
  }
}
