import * as z from 'zod';
import { AgentTraits } from '../model/agent';
import { Approval } from '../model/approval';
import { ErrorCode } from '../model/errors';
import { IssueSummary, PullRequestSummary } from '../model/forge';
import { Gauges, Relation, Role, RunOptions, Worktree } from '../model/run';
import { Standing } from '../model/session';
import { Recurrence, TaskStatus } from '../model/task';
import { Count, Id, Ordinal, Time } from '../model/values';

export const ProjectSummary = z.object({
  id: Id,
  name: z.string(),
  root: z.string(),
  branch: z.string().optional(),
  /** How many tasks are at hand, and how many are done, archived or quiet for a week. */
  current: Count,
  history: Count,
  /** Why its tasks cannot be listed or run: `directory-missing`, `store-missing`, `store-damaged`, `version`. */
  problem: z.object({ code: ErrorCode, message: z.string() }).optional(),
});
export type ProjectSummary = z.infer<typeof ProjectSummary>;

export const AgentSummary = AgentTraits.extend({
  /** Why it cannot be started. Absent when it was found. */
  problem: z.string().optional(),
});
export type AgentSummary = z.infer<typeof AgentSummary>;

/** The mark that the project's check gives to a run's files. `passed` and `at` are of the latest one that ended. */
export const CheckMark = z.object({
  /** `stale`: files have changed since. */
  state: z.enum(['running', 'passed', 'failed', 'stale']),
  passed: z.boolean().optional(),
  at: Time.optional(),
});
export type CheckMark = z.infer<typeof CheckMark>;

/** How a task stands that has not started. */
export const Waiting = z.object({
  /**
   * `proposed` and `written` wait for the person. `queued` starts by itself once it can, and `scheduled` at its time.
   * `held` was to start, and cannot until the person acts. `paused` is a schedule that is switched off.
   */
  state: z.enum(['proposed', 'written', 'queued', 'held', 'scheduled', 'paused']),
  /** One line: what it waits for, or why it is held. */
  text: z.string(),
  after: Ordinal.optional(),
  startsAt: Time.optional(),
  repeats: Recurrence.optional(),
  /** With `repeats`: the task that it started last. */
  latest: Ordinal.optional(),
});
export type Waiting = z.infer<typeof Waiting>;

export const RunSummary = z.object({
  number: Ordinal,
  agent: z.string(),
  agentName: z.string(),
  role: Role,
  options: RunOptions.optional(),
  /** Without the windows that have reset since its agent reported them. */
  gauges: Gauges.optional(),
  /** It hit a usage limit, and goes on by itself at this time. */
  resumesAt: Time.optional(),
  check: CheckMark.optional(),
  directory: z.string(),
  worktree: Worktree.optional(),
  /** Where its worktree's run command serves, while that runs. */
  preview: z.string().optional(),
  /** Its agent has no terminal: open it as a live conversation. */
  conversation: z.boolean().optional(),
  /** It failed because the person is not logged in. `agent.logIn` gives the way. */
  logIn: z.boolean().optional(),
  /** Its worktree's folder is gone, so it cannot be opened or applied until the run is continued. */
  worktreeRemoved: z.boolean().optional(),
  /** Its worktree was applied to the checkout, and that has not been undone. */
  applied: z.boolean().optional(),
  follows: z.object({ relation: Relation, run: Ordinal }).optional(),
  /** It began outside Devam: it was `imported`, or is running there now and can only be `watched`. */
  outside: z.enum(['imported', 'watched']).optional(),
  createdAt: Time,
  standing: Standing,
  since: Time,
  /** What it waits for, or why it failed. */
  detail: z.string().optional(),
  /** Names its keeper while it has one. A new value means a new terminal. */
  launch: Id.optional(),
  turnCount: Count,
  /** Files that its turns touched, and the lines of its diff. */
  fileCount: Count,
  added: Count,
  removed: Count,
  queued: Count,
  /** Messages that wait for the person to send, edit or drop them. */
  held: Count,
  /** Messages since the last delivered one that may not have arrived. */
  unconfirmed: Count,
  /** Open findings that it made. */
  findings: Count,
  /** The signals that its agent does not give, each as a sentence. */
  missing: z.array(z.string()),
});
export type RunSummary = z.infer<typeof RunSummary>;

/** The most pressing thing that a task needs from the person. Kinds are listed in that order. */
export const Need = z.object({
  kind: z.enum(['approval', 'waiting', 'failed', 'findings', 'unread', 'held']),
  run: Ordinal,
  /** One line. */
  text: z.string(),
  since: Time,
  approval: Id.optional(),
});
export type Need = z.infer<typeof Need>;

export const RelatedTask = z.object({ number: Ordinal, title: z.string() });
export type RelatedTask = z.infer<typeof RelatedTask>;

export const TaskSummary = z.object({
  number: Ordinal,
  title: z.string(),
  status: TaskStatus,
  project: z.object({ id: Id, name: z.string() }),
  createdAt: Time,
  touchedAt: Time,
  need: Need.optional(),
  /** The run that a bare follow-up goes to. */
  currentRun: Ordinal.optional(),
  /** The size of the diff with scope `task`. Absent when that is empty. */
  changes: z.object({ fileCount: Count, added: Count, removed: Count }).optional(),
  /** That of its current run. */
  check: CheckMark.optional(),
  issue: IssueSummary.optional(),
  pullRequest: PullRequestSummary.optional(),
  addDirs: z.array(z.string()).optional(),
  untilGreen: z.boolean().optional(),
  /** Present on an open task that has no run, or has a schedule. */
  waiting: Waiting.optional(),
  runs: z.array(RunSummary),
});
export type TaskSummary = z.infer<typeof TaskSummary>;

export const ApprovalSummary = Approval.pick({
  id: true,
  ask: true,
  state: true,
  askedAt: true,
  answered: true,
}).extend({
  task: Ordinal,
  title: z.string(),
  project: z.string(),
  run: Ordinal,
  agentName: z.string(),
  /** The whole of what is asked as plain text, with hidden characters made visible. */
  command: z.string(),
  directory: z.string(),
});
export type ApprovalSummary = z.infer<typeof ApprovalSummary>;

/** What every surface shows first. */
export const Overview = z.object({
  projects: z.array(ProjectSummary),
  /** Most pressing first. */
  needsYou: z.array(TaskSummary),
  /** Tasks with a live run. */
  live: z.array(TaskSummary),
  focus: z.object({ task: TaskSummary, run: Ordinal.optional(), at: Time }).optional(),
});
export type Overview = z.infer<typeof Overview>;
