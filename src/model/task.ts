import * as z from 'zod';
import { limits } from './limits';
import { Amendment } from './memory';
import { RunOptions } from './run';
import { oneLine } from './text';
import { Id, Ordinal, Time } from './values';

export const TaskStatus = z.enum(['open', 'done', 'archived']);
export type TaskStatus = z.infer<typeof TaskStatus>;

/** What the person thinks they are doing. A finished run never closes it. */
export const Task = z.object({
  id: Id,
  /** Unique across projects, and never reused. */
  number: Ordinal,
  title: z.string(),
  /** An agent's title replaces only the one made from the prompt. */
  titledBy: z.enum(['prompt', 'agent', 'person']),
  formerTitles: z.array(z.string()),
  goal: z.string(),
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
