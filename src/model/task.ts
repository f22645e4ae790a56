import * as z from 'zod';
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
  /** Its first run is to get a worktree, whenever that starts. */
  apart: z.boolean().optional(),
  /** The number of the task that took all its runs. Whatever is asked of this one goes there. */
  mergedInto: Ordinal.optional(),
  createdAt: Time,
  /** The last message, turn or change of status. */
  touchedAt: Time,
  closedAt: Time.optional(),
  /** When the person last opened its changes. */
  lookedAt: Time.optional(),
});
export type Task = z.infer<typeof Task>;
