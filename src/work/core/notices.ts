import type { Notice } from '../../contract/events';
import type { Need } from '../../contract/summaries';
import type { Text } from '../../i18n/phrase';
import { messageOf } from '../../model/errors';
import type { Run } from '../../model/run';
import type { Log } from '../../platform/log';
import type { Connections } from './connections';
import { needOf, type RunNeed } from './need';
import type { TaskContext } from './projects';
import { agentNameOf, readRun } from './run-state';

/** An agent's signals come in bursts (waiting, then what for). Only the state at the end of a burst gets a notice. */
const settleMs = 400;

const kinds: Record<Need['kind'], Notice['kind']> = {
  approval: 'blocked',
  waiting: 'blocked',
  failed: 'failed',
  findings: 'finished',
  unread: 'finished',
  held: 'told',
};

/** Decides when a run is worth interrupting the person for: once for each new thing that it needs. */
export class Notices {
  private readonly timers = new Map<string, NodeJS.Timeout>();
  private readonly told = new Map<string, string>();

  constructor(
    private readonly connections: Connections,
    private readonly log: Log,
  ) {}

  consider(context: TaskContext, run: Run): void {
    clearTimeout(this.timers.get(run.id));
    const timer = setTimeout(() => {
      try {
        const need = this.takeNewNeed(context, run);
        // The person has heard of held messages from whatever held them.
        if (need && need.kind !== 'held' && !this.connections.isWatched(context.task.number, run.number)) {
          this.send(context, run, { ...need, kind: kinds[need.kind] });
        }
      } catch (error) {
        this.log.warn(`No notice for task ${context.task.number}: ${messageOf(error)}`);
      }
    }, settleMs);
    this.timers.set(run.id, timer.unref());
  }

  /** The person hears of the run's present need another way, as from the error of their own request. */
  skip(context: TaskContext, run: Run): void {
    this.takeNewNeed(context, run);
  }

  /** A plain fact that the person should know. A task that has not started has no `run`. */
  tell(context: TaskContext, run: Run | undefined, text: Text): void {
    this.send(context, run, { kind: 'told', text });
  }

  close(): void {
    for (const timer of this.timers.values()) clearTimeout(timer);
  }

  private send(
    context: TaskContext,
    run: Run | undefined,
    { kind, approval, text }: Pick<Notice, 'kind' | 'approval'> & { text: Text },
  ): void {
    const { number, title } = context.project.store.get('task', context.task.id) ?? context.task;
    const agentName = run ? agentNameOf(context, run) : '';
    this.connections.notify({ kind, approval, task: number, title, run: run?.number, agentName }, text);
  }

  private takeNewNeed({ project }: TaskContext, run: Run): RunNeed | undefined {
    clearTimeout(this.timers.get(run.id));
    this.timers.delete(run.id);
    const need = needOf(project.store, readRun(project.store, run));
    const key = need && `${need.kind} ${need.approval ?? need.since}`;
    if (!key || this.told.get(run.id) === key) return undefined;
    this.told.set(run.id, key);
    return need;
  }
}
