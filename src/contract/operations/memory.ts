import * as z from 'zod';
import { Fact, PlanStep } from '../../model/memory';
import { Count, Id, Ordinal, Time } from '../../model/values';
import { Nothing, operation } from './operation';

const LineId = z.string().max(100);

/** One thing that a task or a project remembers. */
export const MemoryLine = z.object({
  id: LineId,
  scope: z.enum(['task', 'project']),
  kind: z.enum([
    'goal',
    'said',
    'answer',
    'denial',
    'dismissed',
    'reverted',
    ...Fact.shape.kind.exclude(['declined']).options,
  ]),
  text: z.string(),
  /** What it responds to: the question of a reply or an answer, the request of a denial, the words of a reverted turn. */
  about: z.string().optional(),
  /** The agent whose words these are. Absent for the person's. */
  agent: z.string().optional(),
  /** The number of the earlier task that it comes from, when this one builds on that. */
  from: Ordinal.optional(),
  run: Ordinal.optional(),
  turn: Ordinal.optional(),
  at: Time,
  pinned: z.boolean(),
  correctedAt: Time.optional(),
  /** With `steps`: the agent's to-do list. */
  steps: z.array(PlanStep).optional(),
  /** With `check`. */
  passed: z.boolean().optional(),
  /** An agent suggests it for the project: see `memory.offer`. */
  proposed: z.boolean().optional(),
});
export type MemoryLine = z.infer<typeof MemoryLine>;

/** Where a task's work stands. */
export const WorkState = z.object({
  /** The first of the changed files, and how many there are. */
  files: z.array(z.string()),
  fileCount: Count,
  /** Findings that are open, or were sent and not checked since. */
  findings: z.array(z.string()),
  /** Files have changed since the project's check last ran. */
  checkIsStale: z.boolean().optional(),
  /** Why the last turn or start failed. */
  failure: z.string().optional(),
  /** The plan's next step, or else what the agent last asked. */
  next: z.string().optional(),
});
export type WorkState = z.infer<typeof WorkState>;

/** Something that could be kept for the whole project: an agent's proposal, or what several tasks were told. */
export const MemoryOffer = z.object({
  text: z.string(),
  /** The tasks that were told it. */
  tasks: z.array(Ordinal),
  /** Present for an agent's proposal. */
  line: LineId.optional(),
});
export type MemoryOffer = z.infer<typeof MemoryOffer>;

/** A task, or else a project. With neither, the task in focus. */
const scope = { task: Ordinal.optional(), project: Id.optional() };

export const memoryOperations = {
  /** The project's lines, then the task's, oldest first. A project alone has no `state`. */
  'memory.read': operation(
    {
      ...scope,
      /** Of the person's messages only the highlights, and of each other kind the latest. Pinned lines are always there. */
      folded: z.boolean().optional(),
    },
    z.object({
      task: Ordinal.optional(),
      lines: z.array(MemoryLine),
      /** How many lines there are when they are not folded. */
      total: Count,
      /** The few of the person's messages that say the most, for a folded list. */
      highlights: z.array(LineId),
      state: WorkState.optional(),
      offers: z.array(MemoryOffer),
    }),
    ['untrusted', 'run', 'remote'],
  ),
  /** Keeps the person's words, and starts no turn. With `forProject`, they go to the project of that task. */
  'memory.remember': operation(
    { id: Id, ...scope, forProject: z.boolean().default(false), text: z.string() },
    z.object({ line: MemoryLine, task: Ordinal.optional(), summary: z.string() }),
    ['remote'],
  ),
  /** Pins, corrects or forgets a line, and its repeats with it. `forgotten: false` brings one back. */
  'memory.amend': operation(
    {
      line: LineId,
      pinned: z.boolean().optional(),
      forgotten: z.boolean().optional(),
      text: z.string().optional(),
    },
    Nothing,
    ['remote'],
  ),
  /** Accepts or declines one of the offers that `memory.read` made for this task. */
  'memory.offer': operation({ id: Id, task: Ordinal, offer: MemoryOffer, accept: z.boolean() }, Nothing, [
    'remote',
  ]),
};
