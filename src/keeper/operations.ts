import * as z from 'zod';
import { Answer } from '../model/approval';
import { Count, Id, Ordinal, Time } from '../model/values';
import { Outgoing } from './spec';

export const keeperRoute = 'keeper/1';

/** A numbered event whose content is not read yet, as it may come from a newer keeper. */
export const SpoolEntry = z.object({ number: Ordinal, at: Time, event: z.unknown() });
export type SpoolEntry = z.infer<typeof SpoolEntry>;

/** `text` is the news up to the time `until`, or empty. `recorded` is the last event that the reminder takes in. */
export const ContextUpdate = z.object({
  text: z.string(),
  until: Time,
  reminder: z.object({ text: z.string(), recorded: Count }).optional(),
});
export type ContextUpdate = z.infer<typeof ContextUpdate>;

const nothing = z.object({});

/** What a keeper can be asked. */
export const keeperOperations = {
  /** Waits for events above `after`. Asking also says that all up to `after` are committed. */
  events: { input: z.object({ after: Count }), output: z.array(SpoolEntry) },
  send: { input: Outgoing, output: z.void() },
  cancel: { input: z.object({ messageId: Id }), output: z.boolean() },
  tell: { input: ContextUpdate, output: z.void() },
  interrupt: { input: nothing, output: z.void() },
  answer: { input: z.object({ approvalId: Id, answer: Answer }), output: z.void() },
  /** Answers with the number of the event to wait for. */
  checkpoint: { input: nothing, output: Count },
  /** Closes or opens a turn of an agent that gives no signals. Answers like `checkpoint`. */
  turn: { input: z.object({ to: z.enum(['close', 'open']) }), output: Count },
  /** Whether the agent is still running after `ms`. Answers as soon as it is not. */
  outlasts: { input: z.object({ ms: Count }), output: z.boolean() },
  /** Answers at once. The `ended` event says when it is done. */
  stop: { input: nothing, output: z.void() },
};
export type KeeperOperations = typeof keeperOperations;
