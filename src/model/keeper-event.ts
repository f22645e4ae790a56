import * as z from 'zod';
import { Answer, Ask } from './approval';
import { GitPosition, TurnChanges } from './file-change';
import { AgentReport } from './memory';
import { Gauges, RunOptions } from './run';
import { Activity, Ending } from './session';
import { Outcome, Turn } from './turn';
import { Id, Ordinal, Time } from './values';

const event = <const Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });

/** Everything that can happen to a session, in words that no agent owns. */
export const KeeperEvent = z.discriminatedUnion('type', [
  /** The conversation's id. A different one than before means that the agent moved to another. */
  event('conversation', { providerId: z.string(), configDirectory: z.string().optional() }),
  event('activity', { activity: Activity, waitingFor: z.string().optional() }),
  /** All the signals that are unavailable now, each as a sentence. It replaces the last list. */
  event('missing', { signals: z.array(z.string()) }),
  event('title', { title: z.string() }),
  /** All of the run's options, after a change in the agent itself: an approved plan, say. */
  event('options', { options: RunOptions }),
  /** A gauge that is absent stays as it was. */
  event('gauges', Gauges.shape),
  event('report', { report: AgentReport }),
  /** The person typed a prompt in the TUI. */
  event('typed', { messageId: Id, text: z.string() }),
  /** Spooled before the agent is touched, so that a crash cannot lead to a second delivery. */
  event('offered', { messageId: Id }),
  /** The offer came to nothing: the agent was not touched. */
  event('withdrawn', { messageId: Id }),
  /** The keeper will not deliver it, and the agent does not have it. */
  event('held', { messageId: Id, because: z.string() }),
  event('delivered', { messageId: Id }),
  event('unconfirmed', { messageId: Id, because: z.string() }),
  /** The agent was given the news that covers the task up to `until`. */
  event('told', { until: Time }),
  event('turn-started', { turnId: Id, position: GitPosition.optional() }),
  /** What a running turn has changed so far. */
  event('turn-progress', { turnId: Id, changes: TurnChanges, active: Turn.shape.active }),
  event('turn-ended', {
    turnId: Id,
    outcome: Outcome,
    position: GitPosition.optional(),
    changes: TurnChanges,
    active: Turn.shape.active,
  }),
  event('asked', { approvalId: Id, ask: Ask }),
  /** The agent has stopped asking: it took Devam's answer, the terminal's, or none. */
  event('settled', {
    approvalId: Id,
    by: z.enum(['devam', 'terminal', 'nobody']),
    answer: Answer.optional(),
  }),
  /** Always a keeper's last event. */
  event('ended', { ending: Ending }),
]);
export type KeeperEvent = z.infer<typeof KeeperEvent>;

/** An event as spooled: numbered from 1 without gaps. */
export const NumberedEvent = z.object({ number: Ordinal, at: Time, event: KeeperEvent });
export type NumberedEvent = z.infer<typeof NumberedEvent>;
