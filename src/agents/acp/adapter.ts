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
import { newId } from '../../platform/ids';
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

const wasInterrupted: Delivery = { state: 'refused', because: msg`The run was interrupted.` };
const neverSent: Delivery = {
  state: 'refused',
  because: msg`The session ended before the message was sent.`,
};
/** A conversation lists a turn's messages at its start. */
const sentHere = msg`Your message was sent into the turn here.`;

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
  /** The turn is one of the agent's commands, such as a compaction, which a message must not cut short. */
  private runsCommand = false;
  /** Takes the fate of a message that was sent now, and waits for the agent to stop. */
  private steering: ((delivery: Delivery | Promise<Delivery>) => void) | undefined;
  private stopCancelling: (() => void) | undefined;
  /** What the agent has dropped from its conversation, to go before the next message. */
  private readonly forgotten: ContentBlock[] = [];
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

  /** A message that is sent now waits for a moment at which the agent can be stopped without harm. */
  busy(): boolean {
    const { turn } = this;
    if (!turn) return false;
    return this.runsCommand || !turn.exchange?.isBetweenCalls || turn.exchange.cancelled !== undefined;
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
      blocks = await this.blocksOf(parts);
    } catch (error) {
      return this.notSent(error);
    }
    if (this.interruptions > interruptions) return wasInterrupted;
    this.runsCommand = first?.type === 'command';
    if (first?.type === 'command') this.needsReminder ||= /^(compact|compress|clear)$/.test(first.name);
    else blocks.unshift(...this.takeBackground());

    const turn = (this.turn = new AcpTurn(agent, start, host, {
      onObjection: () => this.stopExchange('asking'),
      onPlanApproved: () => {
        if (this.wanted.mode !== 'plan') return;
        host.signal({ type: 'options', options: (this.wanted = { ...this.wanted, mode: 'ask' }) });
      },
    }));
    this.cost.beforeTurn = this.cost.now;
    const working = this.work(turn, blocks);
    const delivery = await this.deliveryOf(turn, working);
    void working.then((result) => {
      // The keeper records the delivery first. If the agent has died, the session's end is the turn's.
      if (result !== 'died') setImmediate(() => void this.endTurn(turn, result));
    });
    return delivery;
  }

  /** The protocol cannot add to a prompt, so that is cancelled, and the message is the same turn's next. */
  async steer(parts: MessagePart[]): Promise<Delivery> {
    let blocks: ContentBlock[];
    try {
      blocks = await this.blocksOf(parts);
    } catch (error) {
      return this.notSent(error);
    }
    const { turn, session } = this;
    if (!turn?.exchange || !session || this.busy()) return { state: 'deferred' };
    turn.interjections.push(...blocks);
    // Only once: an agent that passes over it is not ended for that, and gets the message when it is done.
    turn.exchange.cancelled = 'working';
    this.connection.cancel(session.id);
    return new Promise<Delivery>((resolve) => (this.steering = resolve));
  }

  interrupt(): void {
    this.interruptions++;
    if (!this.turn) return;
    this.turn.interrupted = true;
    this.stopExchange(this.turn.isAsking ? 'asking' : 'working');
  }

  answer(approvalId: string, answer: Answer): void {
    this.turn?.settle(approvalId, answer);
  }

  close(): void {
    this.steering?.(neverSent);
    this.stopCancelling?.();
    this.turn?.end();
    this.connection.close();
  }

  private blocksOf(parts: MessagePart[]): Promise<ContentBlock[]> {
    const takes = this.greeting.agentCapabilities?.promptCapabilities;
    return Promise.all(parts.map((part) => blockOf(part, takes)));
  }

  private notSent(error: unknown): Delivery {
    const cause = error instanceof RequestError ? failureOf(error).message : textOf(error);
    return { state: 'refused', because: joined([msg`${this.agent.name} was not sent the message.`, cause]) };
  }

  private takeBackground(): ContentBlock[] {
    const texts = [this.needsReminder && this.host.reminder(), this.host.takeNews()];
    this.needsReminder = false;
    return [...texts.flatMap((text) => (text ? textBlock(`${text}\n\n`) : [])), ...this.forgotten.splice(0)];
  }

  /** Call it as soon as `working` has begun. */
  private async deliveryOf(turn: AcpTurn, working: Promise<Outcome | 'died'>): Promise<Delivery> {
    const early = await withTimeout(takenMs, Promise.race([turn.exchange?.heard, working]));
    if (early === 'died')
      return { state: 'unconfirmed', because: msg`${this.agent.name} ended before it answered.` };
    if (early?.failure && turn.turnedAway) return { state: 'refused', because: early.failure.message };
    return { state: 'delivered' };
  }

  /** Sends a prompt, and then whatever the person has said meanwhile. */
  private async work(turn: AcpTurn, prompt: ContentBlock[]): Promise<Outcome | 'died'> {
    const outcome = await this.exchange(turn, prompt);
    const { steering } = this;
    this.steering = undefined;
    const said = turn.interjections.splice(0);
    if (outcome === 'died') steering?.(neverSent);
    if (turn.interrupted) steering?.(wasInterrupted);
    if (outcome === 'died' || turn.interrupted || said.length === 0) return outcome;

    this.runsCommand = false;
    const working = this.work(turn, [...this.takeBackground(), ...said]);
    if (steering) {
      this.host.transcript?.set(newId(), { type: 'notice', text: String(sentHere) });
      steering(this.deliveryOf(turn, working));
    }
    return working;
  }

  private async exchange(turn: AcpTurn, prompt: ContentBlock[]): Promise<Outcome | 'died'> {
    const exchange = turn.beginExchange(prompt);
    let outcome: Outcome;
    try {
      const params = { sessionId: this.session?.id, prompt };
      outcome = turn.outcomeOf(await this.connection.request('session/prompt', params, { patient: true }));
    } catch (error) {
      if (!(error instanceof RequestError)) return 'died';
      turn.turnedAway = error.code === authRequired;
      const failure = this.explained(failureOf(error));
      outcome = turn.interrupted ? { state: 'interrupted' } : { state: 'failed', failure };
    } finally {
      this.stopCancelling?.();
      this.stopCancelling = undefined;
      turn.exchange = undefined;
    }
    if (this.agent.forgetsUnfinished && outcome.state !== 'completed') {
      if (exchange.cancelled === 'working') this.forgotten.push(...exchange.recap());
      // The prompt itself may be what failed, and would fail every later one.
      else if (!exchange.cancelled) this.needsReminder = true;
    }
    return outcome;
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

  /** Cancels the prompt until the agent has answered it, and ends an agent that does not. */
  private stopExchange(moment: 'asking' | 'working'): void {
    const { turn, session, host } = this;
    if (!turn?.exchange || this.stopCancelling || !session) return;
    turn.exchange.cancelled ??= moment;
    const cancel = () => this.connection.cancel(session.id);
    cancel();
    turn.stopAsking();
    const repeat = setInterval(cancel, cancelling.everyMs);
    const detail = msg`${this.agent.name} did not stop when it was asked to, so it was ended. Continue the task to start it again.`;
    const giveUp = host.clock.after(cancelling.forMs, () =>
      host.end({ reason: 'failed', detail: String(detail) }),
    );
    this.stopCancelling = () => {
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
