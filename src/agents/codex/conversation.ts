import { randomUUID } from 'node:crypto';
import { msg } from '../../i18n/phrase';
import { hasCode, messageOf } from '../../model/errors';
import type { AgentReport } from '../../model/memory';
import { textOfParts, type MessagePart } from '../../model/message';
import { totalUsage, type Outcome, type Usage } from '../../model/turn';
import type { AgentHost, Delivery } from '../adapter';
import { failureOf } from './failures';
import {
  textOf,
  type EndedTurn,
  type HookRun,
  type Item,
  type Notification,
  type Thread,
  type TokenUsage,
} from './protocol';
import type { Connection } from './relay';
import type { Reminder } from './reminder';
import { readLastCompaction, reportOf, Steps } from './reports';

/** Marks the ids of Devam's own prompts. Any other prompt was typed in the TUI. */
const ownPrefix = 'devam-';
/** A turn's result follows the thread's `idle` at once. If none has come by now, it came in a form that is not known. */
const resultMs = 5000;

interface OpenTurn {
  /** Absent until Codex has started it. */
  id?: string;
  /** It is to be interrupted as soon as it has an id. */
  unwanted?: boolean;
  answer?: string;
  plan?: string;
  usage?: Usage;
  /** Whether a prompt has reached the model. */
  prompted?: boolean;
  /** Why a hook of the person's turned a prompt away. */
  blocked?: string;
  /** When the limit that was used up resets. */
  resetsAt?: number;
  compacted?: boolean;
}

/** The thread that the TUI shows: its prompts and its turns. */
export class Conversation {
  /** The plan that the last turn ended with, until the next begins. */
  plan: string | undefined;
  readonly threadId: string;
  private readonly rolloutChecked: Promise<void>;
  private turn: OpenTurn | undefined;
  private awaited: { clientId: string; settle(delivery: Delivery): void } | undefined;
  private readonly tokensSoFar = new Map<string, string>();
  private resultDue: NodeJS.Timeout | undefined;

  constructor(
    private readonly thread: Thread,
    public connection: Connection,
    private readonly reminder: Reminder,
    private readonly host: AgentHost,
    private readonly changed: () => void,
  ) {
    this.threadId = thread.id;
    // A session may have ended between a compaction and the next prompt.
    this.rolloutChecked = this.lastCompaction().then(
      (last) => void (reminder.owed ||= last?.reminderOwed ?? false),
    );
  }

  get working(): boolean {
    return this.turn !== undefined;
  }

  /** A prompt goes to the server, never through the composer: it cannot meet a dialog, a draft, `!` or `/`. */
  async send(parts: MessagePart[]): Promise<Delivery> {
    const clientId = ownPrefix + randomUUID();
    const input = parts.map((part) =>
      part.type === 'image'
        ? { type: 'localImage', path: part.path }
        : { type: 'text', text: textOfParts([part]), text_elements: [] },
    );
    await this.prepareTurn();
    return new Promise((settle) => {
      this.awaited = { clientId, settle };
      this.connection
        .call('turn/start', { threadId: this.threadId, clientUserMessageId: clientId, input })
        .catch((error: unknown) => {
          const state = hasCode(error, 'refused') ? 'refused' : 'unconfirmed';
          settle({ state, because: `Codex did not take it. ${messageOf(error)}` });
          this.refused(messageOf(error));
        });
    });
  }

  /** Resolves once the model has been given any reminder and news, and the turn's first checkpoint is taken. */
  async prepareTurn(): Promise<void> {
    await this.rolloutChecked;
    await this.reminder.giveIfOwed(this.connection, this.threadId);
    await this.passNews();
    // The turn that was open may end during the wait.
    do await this.begin();
    while (!this.working);
  }

  async passNews(): Promise<void> {
    const news = this.host.takeNews();
    if (news) await this.connection.tellModel(this.threadId, news);
  }

  limitResetsAt(time: number): void {
    if (this.turn) this.turn.resetsAt = time;
  }

  /** The server turned down what was to start a turn. */
  refused(message: string): void {
    if (this.turn && !this.turn.id) this.end({ state: 'failed', failure: failureOf(message, undefined) });
  }

  async interrupt(): Promise<void> {
    if (!this.turn) return;
    this.turn.unwanted = true;
    if (this.turn.id)
      await this.connection.call('turn/interrupt', { threadId: this.threadId, turnId: this.turn.id });
  }

  onNotification({ method, params }: Notification): void {
    if (params.threadId !== this.threadId) return;
    if (method === 'turn/started') this.started(params.turn.id);
    if (method === 'thread/status/changed') this.expectResult(params.status.type !== 'active');
    if (method === 'turn/plan/updated') this.report(Steps.safeParse(params.plan).data);
    if (method === 'item/started' && params.item.type === 'contextCompaction')
      this.reminder.compactionStarted();
    if (method === 'item/completed') this.completed(params.item);
    if (method === 'hook/completed') this.hookRan(params.run);
    if (method === 'turn/completed' && this.turn) this.end(outcomeOf(params.turn, this.turn));
    if (method === 'thread/name/updated') this.host.signal({ type: 'title', title: params.threadName });
    if (method === 'thread/tokenUsage/updated') this.count(params);
  }

  end(outcome: Outcome): void {
    if (!this.turn) return;
    const { answer, plan, usage, blocked, compacted } = this.turn;
    if (compacted) {
      this.reminder.turnEnded();
      void this.lastCompaction().then((last) => this.report(last?.summary));
    }
    clearTimeout(this.resultDue);
    this.turn = undefined;
    this.plan = plan;
    this.awaited?.settle(
      blocked
        ? { state: 'refused', because: blocked }
        : { state: 'unconfirmed', because: msg`The turn ended before Codex showed the message.` },
    );
    this.awaited = undefined;
    void this.host.endTurn({ ...outcome, answer: plan ?? answer, usage });
    this.changed();
  }

  private begin(): Promise<void> {
    const checkpoint = this.host.beginTurn();
    this.turn ??= {};
    this.plan = undefined;
    this.changed();
    return checkpoint;
  }

  private started(id: string): void {
    void this.begin();
    if (!this.turn) return;
    this.turn.id = id;
    if (this.turn.unwanted) this.interrupt().catch(() => this.host.log.warn('Codex refused an interrupt.'));
  }

  private expectResult(isOver: boolean): void {
    clearTimeout(this.resultDue);
    if (!isOver || !this.turn?.id) return;
    this.resultDue = setTimeout(() => {
      this.host.signal({ type: 'missing', signals: ['This Codex does not say whether a turn succeeded.'] });
      this.end({ state: 'completed' });
    }, resultMs).unref();
  }

  /** Adds a request of this thread's, or of a sub-agent's, to the turn's usage. */
  count({ threadId, tokenUsage: { total, last } }: { threadId: string; tokenUsage: TokenUsage }): void {
    // The same figures come again with a resume or a change of rate limits.
    const repeated = this.tokensSoFar.get(threadId) === JSON.stringify(total);
    this.tokensSoFar.set(threadId, JSON.stringify(total));
    if (repeated || !this.turn?.id) return;
    const { inputTokens: input, cachedInputTokens: cached, outputTokens: output } = last;
    this.turn.usage = totalUsage([this.turn, { usage: { input, cached, output } }]);
  }

  private completed(item: Item): void {
    if (item.type === 'userMessage') {
      // Codex shows a prompt only once the person's hooks have let it through.
      if (!item.clientId?.startsWith(ownPrefix)) this.host.typed(textOf(item.content));
      else if (item.clientId === this.awaited?.clientId) this.awaited.settle({ state: 'delivered' });
    }
    this.report(reportOf(item));
    if (!this.turn) return;
    if (item.type === 'userMessage') this.turn.prompted = true;
    if (item.type === 'contextCompaction') this.turn.compacted = this.reminder.owed = true;
    if (item.type === 'agentMessage' && item.text) this.turn.answer = item.text;
    if (item.type === 'plan') this.turn.plan = item.text;
    if (item.type === 'exitedReviewMode') this.turn.answer = item.review;
  }

  private report(report: AgentReport | undefined): void {
    if (report) this.host.signal({ type: 'report', report });
  }

  private async lastCompaction() {
    return this.thread.path === undefined ? undefined : readLastCompaction(this.thread.path);
  }

  private hookRan(run: HookRun): void {
    const { eventName, status, entries } = run;
    this.reminder.hookRan(run);
    const gatesPrompts = eventName === 'userPromptSubmit' || eventName === 'sessionStart';
    if (!this.turn || !gatesPrompts || (status !== 'blocked' && status !== 'stopped')) return;
    this.turn.blocked = ['A hook of yours blocked it.', ...entries.map(({ text }) => text)].join(' ');
  }
}

function outcomeOf({ status, error }: EndedTurn, { blocked, prompted, resetsAt }: OpenTurn): Outcome {
  // Codex calls a turn completed even if its only prompt was blocked.
  if (status === 'interrupted' || (blocked && !prompted)) return { state: 'interrupted' };
  if (status !== 'failed') return { state: 'completed' };
  const failure = failureOf(error?.message ?? String(msg`Codex gave no reason.`), error?.codexErrorInfo);
  return { state: 'failed', failure: failure.kind === 'usage-limit' ? { ...failure, resetsAt } : failure };
}
