import {
  RequestError,
  type ContentBlock,
  type InitializeResponse,
  type McpServer,
  type SessionNotification,
  type SessionUpdate,
} from '@agentclientprotocol/sdk';
import * as z from 'zod';
import { joined, msg, type Text } from '../../i18n/phrase';
import type { Answer } from '../../model/approval';
import { DevamError, messageOf, parse, textOf } from '../../model/errors';
import type { MessagePart } from '../../model/message';
import type { RunOptions } from '../../model/run';
import type { Failure, Outcome } from '../../model/turn';
import { withTimeout } from '../../platform/clock';
import type { Adapter, AgentHost, AgentLink, AgentStart, Delivery } from '../adapter';
import { authRequired, connect, failureOf, type Connection } from './connection';
import type { AcpAgent } from './definition';
import { SessionOptions } from './options';
import { blockOf, textBlock } from './prompt';
import { AcpTurn } from './turn';

/** The protocol does not acknowledge a prompt. An agent that outlives one by this much is taken to have it. */
const takenMs = 1000;
/** An agent passes over a cancellation that comes before it has begun, so that is repeated, for this long. */
const cancelling = { everyMs: 1000, forMs: 15_000 };
/** Of what an agent got wrong, this many things are shown. */
const mostFaults = 3;
/** A context that shrinks below this share of its size was compacted. */
const compactedShare = 0.7;

/** Any agent that speaks the Agent Client Protocol. */
export function acpAdapter(agent: AcpAgent): Adapter {
  return async (start, host) => {
    const link = new AcpLink(agent, start, host);
    await link.open();
    return link;
  };
}

class AcpLink implements AgentLink {
  private connection!: Connection;
  private session: { id: string; options: SessionOptions } | undefined;
  private greeting: Partial<InitializeResponse> = {};
  private wanted: RunOptions;
  private turn: AcpTurn | undefined;
  /** The prompt that the agent has yet to answer. */
  private prompting: { stopCancelling?: () => void } | undefined;
  private readonly faults = new Set<string>();
  private interruptions = 0;
  private contextUsed = 0;
  private needsReminder = false;
  /** The conversation's cost so far, and when this turn began. That of a resumed one is not known at first. */
  private cost: { now?: number; beforeTurn?: number } = {};

  constructor(
    private readonly agent: AcpAgent,
    private readonly start: AgentStart,
    private readonly host: AgentHost,
  ) {
    this.wanted = start.options;
  }

  async open(): Promise<void> {
    const { agent, start, host } = this;
    if (start.readOnly && !agent.review)
      throw new DevamError('refused', `${agent.name} cannot be held read-only.`);
    this.connection = await connect(agent, start, {
      clock: host.clock,
      onSpawn: (pid) => host.adopt(pid),
      onUpdate: (notification) => this.onUpdate(notification),
      onPermission: async (request, withdrawn) =>
        this.turn?.ask(request, withdrawn) ?? { outcome: { outcome: 'cancelled' } },
      onFault: (fault) => this.onFault(fault),
    });
    try {
      this.greeting = await this.connection.initialize();
      await this.openSession();
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      const { kind, message } = this.explained(failureOf(error));
      const detail = kind === 'log-in' ? message : `${agent.name} could not open a conversation: ${message}`;
      host.end({ reason: 'failed', detail, logIn: kind === 'log-in' || undefined });
      return;
    }
    void this.connection.ended.then(({ exitCode, detail }) => {
      const next = msg`Continue the task to start it again.`;
      if (exitCode === 0 && !this.turn) host.end({ reason: 'quit', exitCode });
      else host.end({ reason: 'failed', exitCode, detail: `${String(detail)}\n${String(next)}` });
    });
  }

  private async openSession(): Promise<void> {
    const { agent, start, host, connection } = this;
    const { loadSession, sessionCapabilities, mcpCapabilities } = this.greeting.agentCapabilities ?? {};
    const takesAddDirs = Boolean(sessionCapabilities?.additionalDirectories);
    const place = {
      cwd: start.directory,
      mcpServers: serversOf(start, mcpCapabilities?.http),
      additionalDirectories: takesAddDirs ? start.addDirs : undefined,
    };
    if (start.addDirs?.length && !takesAddDirs && !agent.takesAddDirs)
      this.onFault(
        msg`${agent.name} cannot be given further directories. It reaches them only if it may already.`,
      );

    // Loading also replays the whole conversation, which Devam has no use for.
    const reopen = sessionCapabilities?.resume ? 'session/resume' : loadSession ? 'session/load' : undefined;
    let id = start.resume;
    let opened: unknown;
    if (id === undefined) {
      opened = await connection.request('session/new', place);
      id = parse(z.object({ sessionId: z.string() }), opened, `The answer of ${agent.name}`).sessionId;
      this.cost.now = 0;
    } else {
      try {
        if (!reopen) throw RequestError.methodNotFound('session/load');
        opened = await connection.request(reopen, { ...place, sessionId: id });
      } catch (error) {
        if (!(error instanceof RequestError)) throw error;
        // Agents have no common way to say that a conversation is gone. If it is the log-in, a new one fails too.
        if (failureOf(error).kind === 'log-in') await connection.request('session/new', place);
        host.end({ reason: 'forgotten', detail: failureOf(error).message });
        return;
      }
    }
    this.session = { id, options: new SessionOptions(agent, { connection, sessionId: id }, opened) };
    if (reopen) host.signal({ type: 'conversation', providerId: id });
  }

  started(): void {
    this.host.evidence.reports(this.agent.reportsWrites ?? false);
    this.host.signal({ type: 'activity', activity: 'idle' });
  }

  configure(options: RunOptions): void {
    this.wanted = options;
  }

  async send(parts: MessagePart[]): Promise<Delivery> {
    const { agent, start, host, session } = this;
    if (!session) return { state: 'deferred' };
    const [first] = parts;
    // A command can bring its own permissions, or write with no tool at all.
    if (first?.type === 'command' && start.readOnly)
      return { state: 'refused', because: msg`A reviewer takes no commands.` };

    const { interruptions } = this;
    let blocks: ContentBlock[];
    try {
      await session.options.apply(this.wanted, start);
      const takes = this.greeting.agentCapabilities?.promptCapabilities;
      blocks = await Promise.all(parts.map((part) => blockOf(part, takes)));
    } catch (error) {
      const cause = error instanceof RequestError ? failureOf(error).message : textOf(error);
      return { state: 'refused', because: joined([msg`${agent.name} was not sent the message.`, cause]) };
    }
    if (this.interruptions > interruptions)
      return { state: 'refused', because: msg`The run was interrupted.` };
    if (first?.type === 'command') this.needsReminder ||= /^(compact|compress|clear)$/.test(first.name);
    else blocks.unshift(...this.takeBackground());

    const turn = (this.turn = new AcpTurn(agent, start, host, {
      onObjection: () => this.cancelPrompt(),
      onPlanApproved: () => {
        if (this.wanted.mode !== 'plan') return;
        host.signal({ type: 'options', options: (this.wanted = { ...this.wanted, mode: 'ask' }) });
      },
    }));
    this.cost.beforeTurn = this.cost.now;
    const working = this.work(turn, blocks);
    const early = await withTimeout(takenMs, Promise.race([turn.heard, working]));
    void working.then((result) => {
      // The keeper records the delivery first. If the agent has died, the session's end is the turn's.
      if (result !== 'died') setImmediate(() => void this.endTurn(turn, result));
    });
    if (early === 'died')
      return { state: 'unconfirmed', because: msg`${agent.name} ended before it answered.` };
    if (early?.failure && turn.turnedAway) return { state: 'refused', because: early.failure.message };
    return { state: 'delivered' };
  }

  interrupt(): void {
    this.interruptions++;
    if (this.turn) this.turn.interrupted = true;
    this.cancelPrompt();
  }

  answer(approvalId: string, answer: Answer): void {
    this.turn?.settle(approvalId, answer);
  }

  close(): void {
    this.prompting?.stopCancelling?.();
    this.turn?.end();
    this.connection.close();
  }

  private takeBackground(): ContentBlock[] {
    const texts = [this.needsReminder && this.host.reminder(), this.host.takeNews()];
    this.needsReminder = false;
    return texts.flatMap((text) => (text ? textBlock(`${text}\n\n`) : []));
  }

  private async work(turn: AcpTurn, prompt: ContentBlock[]): Promise<Outcome | 'died'> {
    let outcome: Outcome;
    this.prompting = {};
    try {
      const params = { sessionId: this.session?.id, prompt };
      outcome = turn.outcomeOf(await this.connection.request('session/prompt', params, { patient: true }));
    } catch (error) {
      if (!(error instanceof RequestError)) return 'died';
      turn.turnedAway = error.code === authRequired;
      const failure = this.explained(failureOf(error));
      outcome = turn.interrupted ? { state: 'interrupted' } : { state: 'failed', failure };
    } finally {
      this.prompting.stopCancelling?.();
      this.prompting = undefined;
    }
    const objections = turn.objections.splice(0);
    if (objections.length === 0 || turn.interrupted) return outcome;
    // The agent may have ended its work at the refusal, and the cancellation that follows that is not for this prompt.
    await new Promise(setImmediate);
    return this.work(turn, [textBlock(objections.join('\n'))]);
  }

  private async endTurn(turn: AcpTurn, outcome: Outcome): Promise<void> {
    const { answer, usage } = turn.end();
    const { now = 0, beforeTurn = now } = this.cost;
    // OpenCode puts the provider before a model's name, and Qwen Code after it.
    const model = this.session?.options.model?.replace(/^.*\/|\(.*\)$/g, '');
    const costUsd = now > beforeTurn ? now - beforeTurn : undefined;
    const tokens = usage ?? (costUsd === undefined ? undefined : { input: 0, cached: 0, output: 0 });
    this.turn = undefined;
    await this.host.endTurn({ ...outcome, answer, usage: tokens && { ...tokens, model, costUsd } });
    this.host.signal({ type: 'activity', activity: 'idle' });
  }

  private cancelPrompt(): void {
    const { prompting, session, host } = this;
    if (!prompting || prompting.stopCancelling || !session) return;
    const cancel = () => this.connection.cancel(session.id);
    cancel();
    this.turn?.stopAsking();
    const repeat = setInterval(cancel, cancelling.everyMs);
    const detail = msg`${this.agent.name} did not stop when it was asked to, so it was ended. Continue the task to start it again.`;
    const giveUp = host.clock.after(cancelling.forMs, () =>
      host.end({ reason: 'failed', detail: String(detail) }),
    );
    prompting.stopCancelling = () => {
      clearInterval(repeat);
      giveUp();
    };
  }

  private onUpdate({ sessionId, update }: SessionNotification): void {
    // Before the session is open, updates are the replay of its past.
    if (sessionId !== this.session?.id || this.agent.isInternal?.(update)) return;
    try {
      if (!this.takeSessionUpdate(update)) this.turn?.take(update);
    } catch (error) {
      this.host.log.warn(`An update of ${this.agent.name}: ${messageOf(error)}`);
    }
  }

  /** False for an update that belongs to the turn. */
  private takeSessionUpdate(update: SessionUpdate): boolean {
    const { host } = this;
    switch (update.sessionUpdate) {
      case 'usage_update': {
        const { used, size, cost } = update;
        if (cost?.currency === 'USD') this.cost.now = cost.amount;
        // OpenCode reports an empty context after a request that failed.
        if (used === 0 || used === this.contextUsed) return true;
        this.needsReminder ||= used < this.contextUsed * compactedShare;
        this.contextUsed = used;
        host.signal({ type: 'gauges', context: { used, size } });
        return true;
      }
      case 'compaction_update': {
        if (update.status !== 'completed') return true;
        this.needsReminder = true;
        const text = update.summary?.map((block) => (block.type === 'text' ? block.text : '')).join('');
        if (text) host.signal({ type: 'report', report: { kind: 'summary', text } });
        return true;
      }
      case 'session_info_update':
        if (update.title) host.signal({ type: 'title', title: update.title });
        return true;
      default:
        return update.sessionUpdate === 'available_commands_update';
    }
  }

  private onFault(fault: Text): void {
    const text = String(fault);
    if (this.faults.size >= mostFaults || this.faults.has(text)) return;
    this.faults.add(text);
    this.host.transcript?.set(text, { type: 'notice', text });
    this.host.signal({ type: 'missing', signals: [...this.faults] });
  }

  /** A failure to log in, with the agent's own way to do that. */
  private explained(failure: Failure): Failure {
    if (failure.kind !== 'log-in') return failure;
    const { name, command, logIn } = this.agent;
    const ways = this.greeting.authMethods?.map((way) => way.description ?? way.name).join('; ');
    const how =
      !logIn && ways
        ? msg`Log in its own way (${ways}), then continue the task.`
        : msg`Run "${[command, ...(logIn ?? [])].join(' ')}" in a terminal and log in, then continue the task.`;
    const message = joined([msg`You are not logged in to ${name}.`, how, msg`It said: ${failure.message}`]);
    return { ...failure, message: String(message) };
  }
}

function serversOf({ mcpServers }: AgentStart, takesHttp = false): McpServer[] {
  const listed = (values: Record<string, string>) =>
    Object.entries(values).map(([name, value]) => ({ name, value }));
  return Object.entries(mcpServers).map(([name, { file, args, environment, http }]) =>
    http && takesHttp
      ? { type: 'http', name, url: http.url, headers: listed(http.headers) }
      : { name, command: file, args, env: listed(environment) },
  );
}
