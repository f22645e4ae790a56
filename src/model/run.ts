import * as z from 'zod';
import { Check } from './check';
import { Id, Ordinal, Time } from './values';

export const Role = z.enum(['work', 'review']);
export type Role = z.infer<typeof Role>;

/** What a run is to the earlier run that it follows. A `rival` tries the same goal beside it. */
export const Relation = z.enum(['review', 'handoff', 'retry', 'rival']);
export type Relation = z.infer<typeof Relation>;

/** A worktree that Devam made for a run, and can make again. */
export const Worktree = z.object({
  branch: z.string(),
  base: z.string(),
  /** The branch that it was made from. */
  from: z.string().optional(),
});
export type Worktree = z.infer<typeof Worktree>;

/** One word, which a command line cannot take for a flag. */
const Choice = z
  .string()
  .regex(/^[^-\s]\S*$/)
  .optional();

/** How much an agent may do unasked: only plan, ask for everything, edit files, or decide for itself. None skips all permissions. */
export const Mode = z.enum(['plan', 'ask', 'edits', 'auto']);
export type Mode = z.infer<typeof Mode>;

/** Choices for one run, in its agent's own words. What is absent is left to the agent's settings. */
export const RunOptions = z.object({ model: Choice, effort: Choice, mode: Mode.optional() });
export type RunOptions = z.infer<typeof RunOptions>;

/** A named set of choices in the setting `devam.profiles`. It is checked when it is used. */
export const Profile = z
  .object({ agent: z.string(), model: z.string(), effort: z.string(), mode: z.string() })
  .partial();
export type Profile = z.infer<typeof Profile>;

/** How full the conversation's context is, in tokens, and how much of each of the vendor's usage windows is used. */
export const Gauges = z.object({
  context: z.object({ used: z.number(), size: z.number() }).optional(),
  windows: z
    .array(z.object({ minutes: z.number(), usedPercent: z.number(), resetsAt: Time.optional() }))
    .optional(),
});
export type Gauges = z.infer<typeof Gauges>;

const Totals = z.object({ files: z.number(), added: z.number(), removed: z.number() });

/** One attempt to move a task on. */
export const Run = z.object({
  id: Id,
  taskId: Id,
  number: Ordinal,
  agent: z.string(),
  role: Role,
  options: RunOptions.optional(),
  /** The restricting arguments that a terminal last started it with. They hold when Devam resumes it. */
  limits: z.array(z.string()).optional(),
  /** The latest that its agent reported. */
  gauges: Gauges.extend({ at: Time }).optional(),
  /** It hit a usage limit, and goes on by itself at this time. */
  resumesAt: Time.optional(),
  /** The latest check of its directory. */
  check: Check.optional(),
  /** A fingerprint of the files that `check` saw. It is cleared once they have changed, which makes `check` stale. */
  checkedFiles: z.string().optional(),
  /** A turn has changed files, and the check is to run `now`, or `later`, when the project is trusted again. */
  checkDue: z.enum(['now', 'later']).optional(),
  directory: z.string(),
  worktree: Worktree.optional(),
  follows: z.object({ relation: Relation, runId: Id }).optional(),
  /** It began outside Devam, and was read from its agent's transcript. */
  origin: z.enum(['outside']).optional(),
  createdAt: Time,
  /** When the person chose it over its rivals, or applied its worktree. */
  keptAt: Time.optional(),
  /** Its agent has been told what others did to the task up to this time. */
  toldUntil: Time,
  /** The size of its diff, kept so that a list of runs reads no file contents. */
  totals: Totals.optional(),
  /** The size of the task's changes for as long as this run's directory is its current attempt. */
  attemptTotals: Totals.optional(),
});
export type Run = z.infer<typeof Run>;

/** The run that has the files of `run` now: itself, or whoever last took over in the same directory. */
export function successorOf<Some extends Pick<Run, 'role' | 'directory'>>(
  run: Some | undefined,
  runs: readonly Some[],
): Some | undefined {
  return runs.findLast(({ role, directory }) => role === 'work' && directory === run?.directory);
}
