import * as z from 'zod';
import type { Devam } from '../../contract/devam';
import type { OwnerEvent } from '../../contract/events';
import { operations } from '../../contract/operations/all';
import type { TaskRecord } from '../../contract/task-record';
import { DevamError, messageOf, parse } from '../../model/errors';
import { FromPage, type Drafts, type PageOperation, type Spot, type ToPage } from './messages';
import type { PageAction } from './page-action';

interface Options {
  task: number;
  devam: Pick<Devam, 'call'>;
  drafts: { read(): Drafts; write(drafts: Drafts): void };
  post(message: ToPage): void;
  act(action: PageAction): unknown;
  onRecord(record: TaskRecord): void;
}

/** `shown` is on a screen that the person may have left. Only `watched` counts as seeing. */
type Presence = 'hidden' | 'shown' | 'watched';

const Request = z.object({ id: z.number() });

/** The editor's end of one task's page: what the page may do, and what it is told. It knows nothing of VS Code. */
export class PageHost {
  private presence: Presence = 'hidden';
  private ready = false;
  private stale = false;
  private spot: Spot | undefined;
  private record: TaskRecord | undefined;
  /** The ids of the memory lines and rules that the page has read. A forgotten line stays, so that it can be brought back. */
  private readonly listedIds = new Set<unknown>();

  constructor(private readonly options: Options) {}

  async receive(sent: unknown): Promise<void> {
    const id = Request.safeParse(sent).data?.id;
    try {
      const output = await this.serve(parse(FromPage, sent, "The task page's request"));
      if (id !== undefined) this.options.post({ type: 'reply', id, output });
    } catch (error) {
      if (id === undefined) throw error;
      const code = error instanceof DevamError ? error.code : undefined;
      this.options.post({ type: 'failure', id, message: messageOf(error), code });
    }
  }

  reveal(spot: Spot): void {
    this.spot = spot;
    this.catchUp();
  }

  hear(event: OwnerEvent): void {
    if (event.type !== 'changed' || !(event.tasks?.includes(this.options.task) ?? true)) return;
    this.stale = true;
    this.catchUp();
  }

  setPresence(presence: Presence): void {
    this.presence = presence;
    // A stale page is marked as seen once it has read the task again.
    if (!this.stale) this.markSeen();
    this.catchUp();
  }

  private async serve(message: FromPage): Promise<unknown> {
    const { task, drafts } = this.options;
    switch (message.type) {
      case 'call':
        return this.call(message.name, message.input);
      case 'act':
        await this.options.act(message.action);
        break;
      case 'ready':
        this.ready = true;
        this.options.post({ type: 'start', task, drafts: drafts.read() });
        this.catchUp();
        break;
      case 'draft': {
        const others = Object.entries(drafts.read()).filter(([key]) => key !== message.key);
        const own = message.value === undefined ? {} : { [message.key]: message.value };
        drafts.write({ ...Object.fromEntries(others), ...own });
      }
    }
    return undefined;
  }

  private async call(name: PageOperation, sent: unknown): Promise<unknown> {
    const { task, devam } = this.options;
    const input = parse<z.infer<(typeof operations)[PageOperation]['input']>>(
      operations[name].input,
      sent,
      `The input of ${name}`,
    );
    if (name === 'words.pending') return (await devam.call(name, {})).filter((step) => step.task === task);
    const parts = 'intent' in input ? [input.intent, ...(input.intent.next ?? [])] : [input];
    if (!parts.every((part) => this.isOwn(part)))
      throw new DevamError('refused', `The page of #${task} can act only on its own task.`);
    if (name === 'memory.read' || name === 'rule.list') {
      const output = await devam.call(name, { task });
      for (const { id } of 'lines' in output ? output.lines : output) this.listedIds.add(id);
      return output;
    }
    if (name !== 'task.show') return devam.call(name, input);

    const record = await devam.call(name, { task });
    this.record = record;
    this.options.onRecord(record);
    this.markSeen();
    return record;
  }

  /** Whether an input names something, and only what belongs to the page's task. */
  private isOwn({ task, project, directory, approval, line, rule }: Record<string, unknown>): boolean {
    const { record } = this;
    const named = [
      task && task === this.options.task,
      project && project === record?.project.id,
      directory && (directory === 'same' || !!record?.runs.some((run) => run.directory === directory)),
      approval && !!record?.approvals.some(({ id }) => id === approval),
      (line ?? rule) && this.listedIds.has(line ?? rule),
    ].filter((isOwn) => isOwn !== undefined);
    return named.length > 0 && named.every((isOwn) => isOwn === true);
  }

  /** A hidden page reads nothing, however much happens, until it is shown again. */
  private catchUp(): void {
    if (!this.ready || this.presence === 'hidden') return;
    if (this.stale) this.options.post({ type: 'changed' });
    if (this.spot) this.options.post({ type: 'reveal', spot: this.spot });
    this.stale = false;
    this.spot = undefined;
  }

  private markSeen(): void {
    const { task, devam } = this.options;
    const unseen = this.record?.runs.some(({ turns }) => turns.some((turn) => turn.unseen));
    if (this.presence !== 'watched' || !unseen) return;
    // If it fails the task stays unread, and the next read tries again.
    devam.call('task.seen', { task }).catch(() => undefined);
  }
}
