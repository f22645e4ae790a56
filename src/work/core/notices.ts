import type { Notice } from '../../contract/events';
import type { Need } from '../../contract/summaries';
import { messageOf } from '../../model/errors';
import type { Run } from '../../model/run';
import type { Log } from '../../platform/log';
import { recordedAgent } from './agents';
import type { Connections } from './connections';
import { needOf } from './need';
import { needPhrases, type NeedPhrases } from './phrases/need-phrases';
import type { TaskContext } from './projects';
import { readRun } from './run-state';

/** An agent's signals come in bursts (waiting, then what for). One notice is made of where the burst ends. */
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
          this.send(context, run, { kind: kinds[need.kind], text: need.text, approval: need.approval });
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

  /** A plain fact that the person should know. */
  tell(context: TaskContext, run: Run, sentence: (say: NeedPhrases) => string): void {
    this.send(context, run, { kind: 'told', text: sentence(needPhrases[this.connections.noticeLanguage()]) });
  }

  private send(
    { project, task }: TaskContext,
    run: Run,
    what: Pick<Notice, 'kind' | 'text' | 'approval'>,
  ): void {
    const { title } = project.store.get('task', task.id) ?? task;
    const agentName = recordedAgent(project.entry(), run.agent).name;
    this.connections.notify({ ...what, task: task.number, title, run: run.number, agentName });
  }

  close(): void {
    for (const timer of this.timers.values()) clearTimeout(timer);
  }

  private takeNewNeed({ project }: TaskContext, run: Run): Need | undefined {
    clearTimeout(this.timers.get(run.id));
    this.timers.delete(run.id);
    const need = needOf(project.store, readRun(project.store, run), this.connections.noticeLanguage());
    const key = need && `${need.kind} ${need.approval ?? need.since}`;
    if (!key || this.told.get(run.id) === key) return undefined;
    this.told.set(run.id, key);
    return need;
  }
}
