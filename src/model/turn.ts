import * as z from 'zod';
import { Check } from './check';
import { ContentHash, GitPosition } from './file-change';
import { Id, Ordinal, Time } from './values';

export const Failure = z.object({
  kind: z.enum(['usage-limit', 'log-in', 'other']),
  message: z.string(),
  /** When a usage limit resets, if the agent says. */
  resetsAt: Time.optional(),
});
export type Failure = z.infer<typeof Failure>;

/** Tokens, with `cached` (read from the cache) and `cacheWritten` both parts of `input`. */
export const Usage = z.object({
  input: z.number(),
  cached: z.number(),
  output: z.number(),
  cacheWritten: z.number().optional(),
  model: z.string().optional(),
  costUsd: z.number().optional(),
  /** Some or all of the cost comes from a price table, since the agent reported none. */
  estimated: z.boolean().optional(),
});
export type Usage = z.infer<typeof Usage>;

/** How a turn ended, in the agent's own account. */
export const Outcome = z.object({
  state: z.enum(['completed', 'interrupted', 'failed']),
  answer: z.string().optional(),
  failure: Failure.optional(),
  usage: Usage.optional(),
});
export type Outcome = z.infer<typeof Outcome>;

const Span = z.object({ from: Time, to: Time });
export type Span = z.infer<typeof Span>;

/** One stretch of agent work, on one or more messages. */
export const Turn = Outcome.extend({
  id: Id,
  taskId: Id,
  runId: Id,
  sessionId: Id,
  number: Ordinal,
  state: z.enum(['running', ...Outcome.shape.state.options]),
  startedAt: Time,
  endedAt: Time.optional(),
  before: GitPosition.optional(),
  after: GitPosition.optional(),
  /** Why its changes are not known, when they are not. */
  changesMissing: z.string().optional(),
  /** Where its changes are, when the agent had moved out of the run's directory into another worktree. */
  directory: z.string().optional(),
  /** Files that the agent changed and the diff cannot hold: ignored ones, and those of another repository or folder. */
  leftOut: z.array(z.string()).optional(),
  /** Of an agent with no signals, whose turn stays open while it rests: when its terminal was printing. */
  active: z.array(Span).optional(),
  /** Names, in the project's contents, all that an agent with no terminal said and did in it. */
  transcript: ContentHash.optional(),
  /** What the project's check said of the files as the turn left them. */
  check: Check.optional(),
  /** It has ended, and the person has not looked at the result. */
  unseen: z.boolean(),
});
export type Turn = z.infer<typeof Turn>;

/** The sum of what was reported, or nothing when no turn reported any. */
export function totalUsage(turns: { usage?: Usage }[]): Usage | undefined {
  const reported = turns.flatMap(({ usage }) => usage ?? []);
  if (reported.length === 0) return undefined;
  const sum = (field: 'input' | 'cached' | 'output' | 'costUsd') =>
    reported.reduce((total, usage) => total + (usage[field] ?? 0), 0);
  const tokens = { input: sum('input'), cached: sum('cached'), output: sum('output') };
  return reported.some(({ costUsd }) => costUsd !== undefined)
    ? {
        ...tokens,
        costUsd: sum('costUsd'),
        ...(reported.some(({ estimated }) => estimated) && { estimated: true }),
      }
    : tokens;
}
