import { EventEmitter, once } from 'node:events';
import * as z from 'zod';
import type { OperationName } from '../../contract/devam';
import type { OwnerEvent } from '../../contract/events';
import { isOperation, operations } from '../../contract/operations/all';
import type { TaskRecord } from '../../contract/task-record';
import { DevamError, messageOf, parse } from '../../model/errors';
import { FromPage, type Drafts, type Spot, type ToPage } from './messages';
import type { PageAction } from './page-action';

export type Call = (name: OperationName, input: Record<string, unknown>) => Promise<unknown>;

interface Options {
  task: number;
  call: Call;
  drafts: { read(): Drafts; write(drafts: Drafts): void };
  post(message: ToPage): void;
  act(task: number, action: PageAction): unknown;
  onRecord(record: TaskRecord): void;
}

/** `shown` is on a screen that the person may have left. Only `watched` counts as seeing. */
type Presence = 'hidden' | 'shown' | 'watched';

/** What a page may do to its own task that a paired device may not. */
const forOwnTask: OperationName[] = ['task.notes', 'task.brief'];

const Request = z.object({ id: z.number() });

/** The editor's end of one task's page: what the page may do, and what it is told. It knows nothing of VS Code. */
export class PageHost {
  private presence: Presence = 'hidden';
  private readonly shown = new EventEmitter();
  private ready = false;
  private stale = false;
  private spot: Spot | undefined;
  private record: TaskRecord | undefined;

  constructor(private readonly options: Options) {}

  async receive(sent: unknown): Promise<void> {
    const id = Request.safeParse(sent).data?.id;
    try {
      const output = await this.serve(parse(FromPage, sent, "The task page's request"));
      if (id !== undefined) this.options.post({ type: 'reply', id, output });
    } catch (error) {
      if (id === undefined) throw error;
      // VS Code's name for a question that the person closed.
      const isClosed = error instanceof Error && error.name === 'Canceled';
      const code = error instanceof DevamError ? error.code : isClosed ? 'cancelled' : undefined;
      this.options.post({ type: 'failure', id, message: messageOf(error), code });
    }
  }

  reveal(spot: Spot): void {
    this.spot = spot;
    this.catchUp();
  }

  hear(event: OwnerEvent): void {
    if (event.type !== 'changed') return;
    if (this.ready && this.presence !== 'hidden') this.options.post({ type: 'event', event });
    else this.stale = true;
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
        await this.options.act(message.task ?? task, message.action);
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

  private async call(name: string, input: Record<string, unknown>): Promise<unknown> {
    const { task, call } = this.options;
    if (!isOperation(name) || !this.mayCall(name, input))
      throw new DevamError('refused', `The page of #${task} cannot call "${name}" with that input.`);
    if (name === 'conversation.next' && this.presence === 'hidden') await once(this.shown, 'shown');
    const output = await call(name, input);
    if (name === 'task.show' && input.task === task) {
      this.record = output as TaskRecord;
      this.options.onRecord(this.record);
      this.markSeen();
    }
    return output;
  }

  /** A page shows strangers' text, so it has only the operations of a paired device, and a few more. */
  private mayCall(name: OperationName, { task, project }: Record<string, unknown>): boolean {
    if (operations[name].access.includes('remote')) return true;
    if (name === 'project.notes') return project === this.record?.project.id;
    return forOwnTask.includes(name) && task === this.options.task;
  }

  /** A hidden page reads nothing, however much happens, until it is shown again. */
  private catchUp(): void {
    if (!this.ready || this.presence === 'hidden') return;
    this.shown.emit('shown');
    if (this.stale) this.options.post({ type: 'event', event: { type: 'changed' } });
    if (this.spot) this.options.post({ type: 'reveal', spot: this.spot });
    this.stale = false;
    this.spot = undefined;
  }

  private markSeen(): void {
    const { task, call } = this.options;
    if (this.presence !== 'watched' || !this.record?.window?.unseen) return;
    // If it fails the task stays unread, and the next read tries again.
    call('task.seen', { task }).catch(() => undefined);
  }
}
