import * as z from 'zod';
import { Id, Time } from './values';

/** What the person did to a line of memory. It is kept on the record that the line is made from, and moves with that. */
export const Amendment = z.object({
  pinned: z.boolean().optional(),
  forgotten: z.boolean().optional(),
  /** The person's correction, which stands in for the line's own text. */
  text: z.string().optional(),
  correctedAt: Time.optional(),
});
export type Amendment = z.infer<typeof Amendment>;

export const PlanStep = z.object({ text: z.string(), state: z.enum(['todo', 'doing', 'done']) });
export type PlanStep = z.infer<typeof PlanStep>;

/** What an agent reports of its own work, through its hooks or its protocol. */
export const AgentReport = z.discriminatedUnion('kind', [
  /** A plan in prose, as from plan mode. */
  z.object({ kind: z.literal('plan'), text: z.string() }),
  /** The whole to-do list, as it is now. */
  z.object({ kind: z.literal('steps'), steps: z.array(PlanStep) }),
  /** What it kept of the conversation when it compacted it. */
  z.object({ kind: z.literal('summary'), text: z.string() }),
  /** A command that ran tests, a linter or a build, with the end of its output. */
  z.object({ kind: z.literal('check'), command: z.string(), passed: z.boolean(), output: z.string() }),
]);
export type AgentReport = z.infer<typeof AgentReport>;

/** A line of memory that no other record holds. */
export const Fact = z.object({
  id: Id,
  /** Absent when it belongs to the project. */
  taskId: Id.optional(),
  runId: Id.optional(),
  turnId: Id.optional(),
  /** `declined` is a line that the person was offered for the project, and is not offered again. */
  kind: z.enum(['remembered', 'decision', 'dead-end', 'plan', 'steps', 'summary', 'check', 'declined']),
  /** The name of the agent whose words these are. Absent for the person's. */
  agent: z.string().optional(),
  /** Of a check: the command, and on the lines after it the output. */
  text: z.string(),
  steps: z.array(PlanStep).optional(),
  passed: z.boolean().optional(),
  /** Its agent suggests it for the whole project. It stays the task's until the person accepts. */
  proposed: z.boolean().optional(),
  amendment: Amendment.optional(),
  createdAt: Time,
});
export type Fact = z.infer<typeof Fact>;
