import { randomUUID } from 'node:crypto';
import { msg } from '../../i18n/phrase';
import { hasCode, messageOf, textOf } from '../../model/errors';
import type { AgentReport } from '../../model/memory';
import { textOfParts, type MessagePart } from '../../model/message';
import type { Gauges } from '../../model/run';
import { totalUsage, type Outcome, type Usage } from '../../model/turn';
import type { AgentHost, Delivery } from '../adapter';
import { commandRequest } from './commands';
import { failureOf } from './failures';
import {
  promptText,
  type EndedTurn,
  type HookRun,
  type Item,
  type Notification,
  type Params,
  type Thread,
  type TokenUsage,
} from './protocol';
import type { Connection } from './relay';
import type { Reminder } from './reminder';
import { readLastCompaction, reportOf, Steps } from './reports';
import type { ThreadOptions } from './thread-options';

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
  /** It runs a command that Devam sent, so the prompt that Codex shows for it was not typed. */
  ownCommand?: boolean;
}

interface Parts {
  host: AgentHost;
  reminder: Reminder;
  options: ThreadOptions;
  directory: string;
  /** Called when it begins or ends work. */
  changed(): void;
}

/** The thread that the TUI shows: its prompts and its turns. */
export class Conversation {
  /** The plan that the last turn ended with, until the next begins. */
  plan: string | undefined;
  /** The TUI's next prompt comes of a command that Devam typed. */
  expectsOwnPrompt = false;
  readonly threadId: string;
  private readonly rolloutChecked: Promise<void>;
  private turn: OpenTurn | undefined;
  private awaited: { clientId: string; settle(delivery: Delivery): void } | undefined;
  private readonly tokensSoFar = new Map<string, string>();
  private resultDue: NodeJS.Timeout | undefined;

  constructor(
    private readonly thread: Thread,
    public connection: Connection,
    private readonly parts: Parts,
  ) {
    this.threadId = thread.id;
    // A session may have ended between a compaction and the next prompt.
    this.rolloutChecked = this.lastCompaction().then(
      (last) => void (parts.reminder.owed ||= last?.reminderOwed ?? false),
    );
  }

  get working(): boolean {
    return this.turn !== undefined;
  }

  /** A prompt goes to the server, never through the composer: it cannot meet a dialog, a draft, `!` or `/`. */
  async send(parts: MessagePart[]): Promise<Delivery> {
    const [first] = parts;
    let request: { method: string; params: Params } = {
      method: 'turn/start',
      params: { input: inputOf(parts) },
    };
    try {
      if (first?.type === 'command')
        request = await commandRequest(this.connection, this.parts.directory, first);
      await this.prepareTurn(request.method);
    } catch (error) {
      return { state: 'refused', because: textOf(error) };
    }
    try {
      return await this.submit(request.method, request.params);
    } catch (error) {
      this.refused(messageOf(error));
      return {
        state: hasCode(error, 'refused') ? 'refused' : 'unconfirmed',
        because: `Codex did not take it. ${messageOf(error)}`,
      };
    }
  }

  /** Codex reads it before its next request to the model. What it will not take now waits for the turn's end. */
  async steer(parts: MessagePart[]): Promise<Delivery> {
    const expectedTurnId = this.turn?.id;
    if (!expectedTurnId || parts[0]?.type === 'command') return { state: 'deferred' };
    await this.passNews();
    return this.submit('turn/steer', { expectedTurnId, input: inputOf(parts) }).catch((error: unknown) =>
      hasCode(error, 'refused') ? { state: 'deferred' } : { state: 'unconfirmed', because: textOf(error) },
    );
  }

  /** A prompt is delivered once Codex shows it, and a command that has no prompt once Codex accepts it. */
  private async submit(method: string, params: Params): Promise<Delivery> {
    const clientId = ownPrefix + randomUUID();
    const shown = new Promise<Delivery>((settle) => (this.awaited = { clientId, settle }));
    const isPrompt = 'input' in params;
    if (this.turn && !isPrompt) this.turn.ownCommand = true;
    await this.connection.call(method, {
      threadId: this.threadId,
      ...params,
      ...(isPrompt && { clientUserMessageId: clientId }),
    });
    return isPrompt ? shown : { state: 'delivered' };
  }

  /** Resolves once Codex has the run's options, the model any reminder and news, and the turn its first checkpoint. */
  async prepareTurn(method: string): Promise<void> {
    await Promise.all([this.rolloutChecked, this.parts.options.applied]);
    // A compaction would summarise them away.
    if (method !== 'thread/compact/start') {
      await this.parts.reminder.giveIfOwed(this.connection, this.threadId);
      await this.passNews();
    }
    // The turn that was open may end during the wait.
    do await this.begin();
    while (!this.working);
  }

  async passNews(): Promise<void> {
    const news = this.parts.host.takeNews();
    if (news) await this.connection.tellModel(this.threadId, news);
  }

  noteLimits(windows: NonNullable<Gauges['windows']>): void {
    const times = windows.flatMap(({ usedPercent, resetsAt }) =>
      usedPercent >= 100 && resetsAt ? resetsAt : [],
    );
    if (this.turn && times.length > 0) this.turn.resetsAt = Math.max(...times);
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
      this.parts.reminder.compactionStarted();
    if (method === 'item/completed') this.completed(params.item);
    if (method === 'hook/completed') this.hookRan(params.run);
    if (method === 'turn/completed' && this.turn) this.end(outcomeOf(params.turn, this.turn));
    if (method === 'thread/name/updated') this.parts.host.signal({ type: 'title', title: params.threadName });
    if (method === 'thread/tokenUsage/updated') this.count(params);
  }

  end(outcome: Outcome): void {
    if (!this.turn) return;
    const { answer, plan, usage, blocked, compacted } = this.turn;
    if (compacted) {
      this.parts.reminder.turnEnded();
      void this.lastCompaction().then((last) => this.report(last?.summary));
    }
    clearTimeout(this.resultDue);
    this.turn = undefined;
    this.expectsOwnPrompt = false;
    this.plan = plan;
    this.awaited?.settle(
      blocked
        ? { state: 'refused', because: blocked }
        : { state: 'unconfirmed', because: msg`The turn ended before Codex showed the message.` },
    );
    this.awaited = undefined;
    void this.parts.host.endTurn({
      ...outcome,
      answer: plan ?? answer,
      usage: usage && { ...usage, model: this.parts.options.model },
    });
    this.parts.changed();
  }

  private begin(): Promise<void> {
    const checkpoint = this.parts.host.beginTurn();
    this.turn ??= {};
    this.plan = undefined;
    this.parts.changed();
    return checkpoint;
  }

  private started(id: string): void {
    void this.begin();
    if (!this.turn) return;
    this.turn.id = id;
    if (this.turn.unwanted)
      this.interrupt().catch(() => this.parts.host.log.warn('Codex refused an interrupt.'));
  }

  private expectResult(isOver: boolean): void {
    clearTimeout(this.resultDue);
    if (!isOver || !this.turn?.id) return;
    this.resultDue = setTimeout(() => {
      this.parts.host.signal({
        type: 'missing',
        signals: ['This Codex does not say whether a turn succeeded.'],
      });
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
      if (this.expectsOwnPrompt) this.expectsOwnPrompt = false;
      else if (item.clientId ? !item.clientId.startsWith(ownPrefix) : !this.turn?.ownCommand)
        this.parts.host.typed(promptText(item.content));
      else if (this.awaited && item.clientId === this.awaited.clientId)
        this.awaited.settle({ state: 'delivered' });
    }
    this.report(reportOf(item));
    if (!this.turn) return;
    if (item.type === 'userMessage') this.turn.prompted = true;
    if (item.type === 'contextCompaction') this.turn.compacted = this.parts.reminder.owed = true;
    if (item.type === 'agentMessage' && item.text) this.turn.answer = item.text;
    if (item.type === 'plan') this.turn.plan = item.text;
    if (item.type === 'exitedReviewMode') this.turn.answer = item.review;
  }

  private report(report: AgentReport | undefined): void {
    if (report) this.parts.host.signal({ type: 'report', report });
  }

  private async lastCompaction() {
    return this.thread.path === undefined ? undefined : readLastCompaction(this.thread.path);
  }

  private hookRan(run: HookRun): void {
    const { eventName, status, entries } = run;
    this.parts.reminder.hookRan(run);
    const gatesPrompts = eventName === 'userPromptSubmit' || eventName === 'sessionStart';
    if (!this.turn || !gatesPrompts || (status !== 'blocked' && status !== 'stopped')) return;
    this.turn.blocked = ['A hook of yours blocked it.', ...entries.map(({ text }) => text)].join(' ');
  }
}

const inputOf = (parts: MessagePart[]) =>
  parts.map((part) =>
    part.type === 'image'
      ? { type: 'localImage', path: part.path }
      : { type: 'text', text: textOfParts([part]), text_elements: [] },
  );

function outcomeOf({ status, error }: EndedTurn, { blocked, prompted, resetsAt }: OpenTurn): Outcome {
  // Codex calls a turn completed even if its only prompt was blocked.
  if (status === 'interrupted' || (blocked && !prompted)) return { state: 'interrupted' };
  if (status !== 'failed') return { state: 'completed' };
  const failure = failureOf(error?.message ?? String(msg`Codex gave no reason.`), error?.codexErrorInfo);
  return { state: 'failed', failure: failure.kind === 'usage-limit' ? { ...failure, resetsAt } : failure };
}
