import * as z from 'zod';
import { Channel, Id, Time } from './values';

const Question = z.object({
  text: z.string(),
  options: z.array(z.object({ label: z.string(), description: z.string().optional() })),
  multiple: z.boolean(),
});

/** What an agent asks, exactly and whole. */
export const Ask = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('command'),
    command: z.string(),
    directory: z.string(),
    reason: z.string().optional(),
  }),
  z.object({ kind: z.literal('files'), paths: z.array(z.string()), preview: z.string() }),
  z.object({ kind: z.literal('plan'), plan: z.string() }),
  z.object({ kind: z.literal('questions'), questions: z.array(Question) }),
  /** Any other tool, with its input as JSON. */
  z.object({ kind: z.literal('tool'), tool: z.string(), input: z.string() }),
  /** A dialog that only the agent's terminal can answer. */
  z.object({ kind: z.literal('terminal'), description: z.string() }),
]);
export type Ask = z.infer<typeof Ask>;

export const Answer = z.discriminatedUnion('decision', [
  z.object({ decision: z.literal('allow') }),
  z.object({ decision: z.literal('deny'), reason: z.string().optional() }),
  /** For each question, in order, the labels chosen. With `freeText`, they may also be the person's own words. */
  z.object({
    decision: z.literal('choose'),
    choices: z.array(z.array(z.string())),
    freeText: z.boolean().optional(),
  }),
]);
export type Answer = z.infer<typeof Answer>;

/** `answer` is absent where the person answered in the terminal and the agent does not say how. */
const Answered = z.object({
  answer: Answer.optional(),
  channel: Channel,
  by: z.string().optional(),
  at: Time,
});

/** One question from an agent. It is `resolved` only once the agent has taken an answer. */
export const Approval = z.object({
  id: Id,
  taskId: Id,
  runId: Id,
  launchId: Id,
  ask: Ask,
  state: z.enum(['pending', 'answer-sent', 'resolved', 'expired']),
  askedAt: Time,
  answered: Answered.optional(),
  /** Answers whose sending failed. The agent may have got one all the same, and then says which. */
  failedSends: z.array(Answered).optional(),
});
export type Approval = z.infer<typeof Approval>;

export function isSameAnswer(one: Answer | undefined, other: Answer): boolean {
  // Parsing puts the fields in one order, and JSON leaves out those that are undefined.
  return one !== undefined && JSON.stringify(Answer.parse(one)) === JSON.stringify(Answer.parse(other));
}
