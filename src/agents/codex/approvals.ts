import { msg } from '../../i18n/phrase';
import { isSameAnswer, type Answer, type Ask } from '../../model/approval';
import { DevamError } from '../../model/errors';
import { newId } from '../../platform/ids';
import type { AgentHost } from '../adapter';
import { readDialog, type Dialog } from './dialog';
import type { FileEdit, Notification, Params, RequestId } from './protocol';
import type { Connection } from './relay';

interface Pending {
  /** Devam's own id, because a restarted server counts its requests from zero again. */
  approvalId: string;
  connection: Connection;
  requestId: RequestId;
  threadId: unknown;
  dialog: Dialog;
  /** Every answer goes down one connection, so the first that Devam sees is the one that Codex takes. */
  first?: { by: 'devam' | 'terminal' | 'nobody'; answer?: Answer };
}

/** What Codex is asking the person now, for the conversation or any of its sub-agents. */
export class Approvals {
  private pending: Pending[] = [];
  /** A request to change files names only its item, which came before it. */
  private readonly edits = new Map<unknown, FileEdit[]>();

  constructor(private readonly host: Pick<AgentHost, 'signal'>) {}

  get oldest(): Ask | undefined {
    return this.pending[0]?.dialog.ask;
  }

  asked(connection: Connection, requestId: RequestId, method: string, params: Params): void {
    // The server repeats its open requests whenever the TUI comes back to a thread.
    if (this.pending.some((pending) => pending.requestId === requestId)) return;
    const dialog = readDialog(method, params, this.edits.get(params.itemId));
    if (!dialog) return;
    const approvalId = newId();
    this.pending.push({ approvalId, connection, requestId, threadId: params.threadId, dialog });
    this.host.signal({ type: 'asked', approvalId, ask: dialog.ask });
  }

  async answer(approvalId: string, answer: Answer): Promise<void> {
    const pending = this.stillOpen(approvalId, answer);
    const { connection, requestId, threadId, dialog, first } = pending;
    if (dialog.ask.kind === 'terminal')
      throw new DevamError('refused', msg`Answer this in Codex's terminal.`);
    const response = dialog.response(answer);
    if (!response) throw new DevamError('bad-input', msg`That answer does not fit what Codex asks.`);
    pending.first = { by: 'devam', answer };
    // A refusal has no field for a reason. It stands even if its reason does not arrive.
    if (!first && answer.decision === 'deny' && answer.reason)
      await connection.tellModel(threadId, `I declined that: ${answer.reason}`);
    connection.respond(requestId, response);
  }

  /** Returns whether the terminal's answer stands, which it does unless Devam's came first. */
  answeredInTerminal(requestId: RequestId, response: unknown): boolean {
    const pending = this.pending.find((candidate) => candidate.requestId === requestId);
    if (pending) pending.first ??= { by: 'terminal', answer: pending.dialog.meaning(response) };
    return pending?.first?.by !== 'devam';
  }

  /** An interrupt resolves a thread's requests as an answer does, so an answer sent after it must not count. */
  interrupting(threadId: unknown): void {
    for (const pending of this.pending) if (pending.threadId === threadId) pending.first ??= { by: 'nobody' };
  }

  onNotification({ method, params }: Notification): void {
    if (method === 'item/fileChange/patchUpdated') this.edits.set(params.itemId, params.changes);
    if (method === 'item/started' && params.item.type === 'fileChange') {
      this.edits.set(params.item.id, params.item.changes);
    }
    if (method === 'item/completed' && params.item.type === 'fileChange') this.edits.delete(params.item.id);
    if (method === 'serverRequest/resolved') {
      for (const { approvalId, first } of this.remove(({ requestId }) => requestId === params.requestId)) {
        this.host.signal({ type: 'settled', approvalId, by: 'nobody', ...first });
      }
    }
    if (method === 'turn/completed')
      this.expire(({ threadId, first }) => threadId === params.threadId && !first);
  }

  connectionClosed(closed: Connection): void {
    this.expire(({ connection }) => connection === closed);
  }

  /** The same answer may be sent again: Codex takes it once. */
  private stillOpen(approvalId: string, answer: Answer): Pending {
    const pending = this.pending.find((candidate) => candidate.approvalId === approvalId);
    const isRepeat = pending?.first?.by === 'devam' && isSameAnswer(pending.first.answer, answer);
    if (pending && (!pending.first || isRepeat)) return pending;
    throw new DevamError('conflict', msg`Codex is no longer asking that. This answer was not sent.`);
  }

  private expire(isOver: (pending: Pending) => boolean): void {
    for (const { approvalId } of this.remove(isOver))
      this.host.signal({ type: 'settled', approvalId, by: 'nobody' });
  }

  private remove(isOver: (pending: Pending) => boolean): Pending[] {
    const over = this.pending.filter(isOver);
    this.pending = this.pending.filter((pending) => !over.includes(pending));
    return over;
  }
}

/** The key of each choice. It is pressed only while the screen shows that choice under it. */
const planChoices = {
  allow: { key: '1', shown: /^\W*1\. Yes, implement this plan/m },
  deny: { key: '3', shown: /^\W*3\. No, stay in Plan mode/m },
};

/** "Implement this plan?", which the TUI asks by itself after a turn in plan mode. Its server knows nothing of it. */
export class PlanDialog {
  private open: { approvalId: string; answer?: Answer } | undefined;

  constructor(private readonly host: Pick<AgentHost, 'signal' | 'terminal'>) {}

  get approvalId(): string | undefined {
    return this.open?.approvalId;
  }

  /** Call when the screen changes, with the plan that the TUI may be asking about. */
  update(proposed: string | undefined): void {
    const plan = proposed !== undefined && this.isShown() ? proposed : undefined;
    if (plan !== undefined && !this.open) {
      this.open = { approvalId: newId() };
      this.host.signal({ type: 'asked', approvalId: this.open.approvalId, ask: { kind: 'plan', plan } });
    } else if (plan === undefined && this.open) {
      this.host.signal({ type: 'settled', by: this.open.answer ? 'devam' : 'terminal', ...this.open });
      this.open = undefined;
    }
  }

  answer(answer: Answer): void {
    if (answer.decision === 'choose') throw new DevamError('bad-input', msg`A plan is allowed or denied.`);
    if (!this.open || this.open.answer || !this.isShown()) {
      throw new DevamError('conflict', msg`Codex is no longer asking that. This answer was not sent.`);
    }
    this.open.answer = answer;
    this.host.terminal.write(planChoices[answer.decision].key);
  }

  private isShown(): boolean {
    const screen = this.host.terminal.view().lines.join('\n');
    return Object.values(planChoices).every(({ shown }) => shown.test(screen));
  }
}
