import { RequestError, type ContentBlock } from '@agentclientprotocol/sdk';
import { joined, msg } from '../../i18n/phrase';
import type { Answer } from '../../model/approval';
import { textOf } from '../../model/errors';
import type { MessagePart } from '../../model/message';
import type { RunOptions } from '../../model/run';
import type { Outcome } from '../../model/turn';
import { withTimeout } from '../../platform/clock';
import { newId } from '../../platform/ids';
import type { Adapter, AgentHost, AgentLink, AgentStart, Delivery } from '../adapter';
import { authRequired, failureOf } from './connection';
import type { AcpAgent } from './definition';
import { textBlock } from './prompt';
import { AcpSession } from './session';
import { AcpTurn } from './turn';

/** The protocol does not acknowledge a prompt. An agent that outlives one by this much is taken to have it. */
const takenMs = 1000;
/** An agent passes over a cancellation that comes before it has begun, so that is repeated, for this long. */
const cancelling = { everyMs: 1000, forMs: 15_000 };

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
    const session = new AcpSession(agent, start, host);
    await session.open();
    return new AcpLink(agent, start, host, session);
  };
}

/** Drives a session's turns: each begins with a message, and may be steered or interrupted. */
class AcpLink implements AgentLink {
  private wanted: RunOptions;
  /** The turn is one of the agent's commands, such as a compaction, which a message must not cut short. */
  private runsCommand = false;
  /** Takes the fate of a message that was sent now, and waits for the agent to stop. */
  private steering: ((delivery: Delivery | Promise<Delivery>) => void) | undefined;
  private stopCancelling: (() => void) | undefined;
  /** What the agent has dropped from its conversation, to go before the next message. */
  private readonly forgotten: ContentBlock[] = [];
  private interruptions = 0;
  private costBeforeTurn: number | undefined;

  constructor(
    private readonly agent: AcpAgent,
    private readonly start: AgentStart,
    private readonly host: AgentHost,
    private readonly session: AcpSession,
  ) {
    this.wanted = start.options;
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
    const { turn } = this.session;
    if (!turn) return false;
    return this.runsCommand || !turn.exchange?.isBetweenCalls || turn.exchange.cancelled !== undefined;
  }

  async send(parts: MessagePart[]): Promise<Delivery> {
    const { agent, start, host, session } = this;
    if (!session.conversation) return { state: 'deferred' };
    const [first] = parts;
    // A command can bring its own permissions, or write with no tool at all.
    if (first?.type === 'command' && start.readOnly)
      return { state: 'refused', because: msg`A reviewer takes no commands.` };

    const { interruptions } = this;
    let blocks: ContentBlock[];
    try {
      await session.conversation.options.apply(this.wanted, start);
      blocks = await session.blocksOf(parts);
    } catch (error) {
      return this.notSent(error);
    }
    if (this.interruptions > interruptions) return wasInterrupted;
    this.runsCommand = first?.type === 'command';
    if (first?.type === 'command') session.needsReminder ||= /^(compact|compress|clear)$/.test(first.name);
    else blocks.unshift(...this.takeBackground());

    const turn = (session.turn = new AcpTurn(agent, start, host, {
      onObjection: () => this.stopExchange('asking'),
      onPlanApproved: () => {
        if (this.wanted.mode !== 'plan') return;
        host.signal({ type: 'options', options: (this.wanted = { ...this.wanted, mode: 'ask' }) });
      },
    }));
    this.costBeforeTurn = session.costUsd;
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
      blocks = await this.session.blocksOf(parts);
    } catch (error) {
      return this.notSent(error);
    }
    const { turn, conversation, connection } = this.session;
    if (!turn?.exchange || !conversation || this.busy()) return { state: 'deferred' };
    turn.interjections.push(...blocks);
    // Only once: an agent that passes over it is not ended for that, and gets the message when it is done.
    turn.exchange.cancelled = 'working';
    connection.cancel(conversation.id);
    return new Promise<Delivery>((resolve) => (this.steering = resolve));
  }

  interrupt(): void {
    this.interruptions++;
    const { turn } = this.session;
    if (!turn) return;
    turn.interrupted = true;
    this.stopExchange(turn.isAsking ? 'asking' : 'working');
  }

  answer(approvalId: string, answer: Answer): void {
    this.session.turn?.settle(approvalId, answer);
  }

  close(): void {
    this.steering?.(neverSent);
    this.stopCancelling?.();
    this.session.turn?.end();
    this.session.connection.close();
  }

  private notSent(error: unknown): Delivery {
    const cause = error instanceof RequestError ? failureOf(error).message : textOf(error);
    return { state: 'refused', because: joined([msg`${this.agent.name} was not sent the message.`, cause]) };
  }

  private takeBackground(): ContentBlock[] {
    const texts = [this.session.needsReminder && this.host.reminder(), this.host.takeNews()];
    this.session.needsReminder = false;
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
      const params = { sessionId: this.session.conversation?.id, prompt };
      outcome = turn.outcomeOf(
        await this.session.connection.request('session/prompt', params, { patient: true }),
      );
    } catch (error) {
      if (!(error instanceof RequestError)) return 'died';
      turn.turnedAway = error.code === authRequired;
      const failure = this.session.explained(failureOf(error));
      outcome = turn.interrupted ? { state: 'interrupted' } : { state: 'failed', failure };
    } finally {
      this.stopCancelling?.();
      this.stopCancelling = undefined;
      turn.exchange = undefined;
    }
    if (this.agent.forgetsUnfinished && outcome.state !== 'completed') {
      if (exchange.cancelled === 'working') this.forgotten.push(...exchange.recap());
      // The prompt itself may be what failed, and would fail every later one.
      else if (!exchange.cancelled) this.session.needsReminder = true;
    }
    return outcome;
  }

  private async endTurn(turn: AcpTurn, outcome: Outcome): Promise<void> {
    const { answer, usage } = turn.end();
    const spent = (this.session.costUsd ?? 0) - (this.costBeforeTurn ?? Infinity);
    // OpenCode puts the provider before a model's name, and Qwen Code after it.
    const model = this.session.conversation?.options.model?.replace(/^.*\/|\(.*\)$/g, '');
    const costUsd = spent > 0 ? spent : undefined;
    const tokens = usage ?? (costUsd === undefined ? undefined : { input: 0, cached: 0, output: 0 });
    this.session.turn = undefined;
    await this.host.endTurn({ ...outcome, answer, usage: tokens && { ...tokens, model, costUsd } });
    this.host.signal({ type: 'activity', activity: 'idle' });
  }

  /** Cancels the prompt until the agent has answered it, and ends an agent that does not. */
  private stopExchange(moment: 'asking' | 'working'): void {
    const { host } = this;
    const { turn, conversation, connection } = this.session;
    if (!turn?.exchange || this.stopCancelling || !conversation) return;
    turn.exchange.cancelled ??= moment;
    const cancel = () => connection.cancel(conversation.id);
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
}
