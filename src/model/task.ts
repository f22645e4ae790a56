import * as z from 'zod';
import { Issue, PullRequest } from './forge';
import { limits } from './limits';
import { Amendment } from './memory';
import { Attachment } from './message';
import { RunOptions } from './run';
import { oneLine } from './text';
import { Channel, Id, Ordinal, Time } from './values';

export const TaskStatus = z.enum(['open', 'done', 'archived']);
export type TaskStatus = z.infer<typeof TaskStatus>;

/** A cron pattern, read by the clocks of an IANA time zone. */
export const Recurrence = z.object({ cron: z.string(), timeZone: z.string() });
export type Recurrence = z.infer<typeof Recurrence>;

/** What the person thinks they are doing. A finished run never closes it. */
export const Task = z.object({
  id: Id,
  /** Unique across projects, and never reused. */
  number: Ordinal,
  title: z.string(),
  /** An agent's title replaces only the one made from the prompt. An issue's is a stranger's words. */
  titledBy: z.enum(['prompt', 'agent', 'person', 'issue']),
  formerTitles: z.array(z.string()),
  goal: z.string(),
  /** What was attached to the goal. Its first run gets it with that. */
  attachments: z.array(Attachment).optional(),
  notes: z.string(),
  status: TaskStatus,
  /** Where it was asked for: the project's checkout or one of its worktrees. */
  directory: z.string(),
  /** The agent that was named for it, which a task that was only written down starts with. */
  agent: z.string().optional(),
  /** The options that its first run starts with. */
  options: RunOptions.optional(),
  /** Its first run is to get a worktree, whenever that starts. */
  apart: z.boolean().optional(),
  /** Further directories that its agents may write in. Real paths. */
  addDirs: z.array(z.string()).optional(),
  issue: Issue.optional(),
  pullRequest: PullRequest.optional(),
  /** The name of the agent that wrote its goal. Absent when the person did. */
  goalBy: z.string().optional(),
  /** An agent asked for it, and the person has not yet accepted it. */
  proposed: z.boolean().optional(),
  /** Its place in the backlog, once it has been moved. Until then that is its number. */
  position: z.number().optional(),
  /** The task that must be done first. This one starts from its result, and with its memory. */
  after: Id.optional(),
  /** The task whose schedule or plan it comes from, and whose memory it has. */
  from: Id.optional(),
  /** It does not start before this. With `repeats`, this is the next time. */
  startsAt: Time.optional(),
  /** At each of these times a copy of it starts. */
  repeats: Recurrence.optional(),
  /**
   * The person has asked that it start once it can: `alone`, or with the rest of the `backlog`. Nothing starts by itself
   * without this, so a schedule that lacks it is paused.
   */
  queued: z.enum(['alone', 'backlog']).optional(),
  /** Where the person asked for that. */
  queuedOn: Channel.optional(),
  /** Why it could not start by itself. */
  startFailure: z.string().optional(),
  /** A failed check goes back to its agent. */
  untilGreen: z.boolean().optional(),
  /** The number of the task that took all its runs. Whatever is asked of this one goes there. */
  mergedInto: Ordinal.optional(),
  /** The ids of the earlier tasks that its first agent was told of. */
  related: z.array(Id).optional(),
  createdAt: Time,
  /** The last message, turn or change of status. */
  touchedAt: Time,
  closedAt: Time.optional(),
  /** When the person last opened its changes. */
  lookedAt: Time.optional(),
  amendment: Amendment.optional(),
});
export type Task = z.infer<typeof Task>;

/** What fits a row of the tree beside its number and state. */
const comfortableLength = 60;

/** The first line of a prompt that says anything, without Markdown's markers, cut between words. */
export function titleFrom(prompt: string): string {
  const lines = prompt.trimStart().slice(0, 4000).split('\n');
  const cleaned = lines.map((line) => oneLine(line.replace(/^\s*(?:#+\s|>\s|[-*]\s|```.*)/, ''), 200));
  const line = cleaned.find((each) => /[\p{L}\p{N}]/u.test(each)) ?? cleaned.find(Boolean) ?? 'Untitled';
  if (line.length <= comfortableLength) return line;
  const gap = line.lastIndexOf(' ', comfortableLength);
  return gap > comfortableLength / 2 ? `${line.slice(0, gap)}…` : oneLine(line, comfortableLength);
}

/** What a task that has not started is to do: its goal, or the person's correction of that. */
export function currentGoal({ goal, amendment }: Task): string {
  return amendment?.text ?? goal;
}

/** A task that began with no prompt takes its goal, and its title, from the first that it gets. */
export function withGoal(task: Task, prompt: string): Task {
  if (task.goal) return task;
  return { ...task, goal: prompt, title: task.titledBy === 'prompt' ? titleFrom(prompt) : task.title };
}

/** The task under a new title. The old one stays, so that it can still be found by it. */
export function retitled(task: Task, words: string, titledBy: Task['titledBy']): Task {
  const title = oneLine(words, limits.titleLength);
  const formerTitles = [...new Set([...task.formerTitles, task.title])].filter((former) => former !== title);
  return { ...task, title, titledBy, formerTitles };
}

/** How a task is named in a sentence: "#41 Login redirect". */
export function labelOf(task: { number: number; title: string }): string {
  return `#${task.number} ${task.title}`;
}
