import * as z from 'zod';
import { Id, Ordinal } from '../../model/values';
import { TaskSummary } from '../summaries';
import { aTask, operation } from './operation';

const Done = z.object({ tasks: z.array(Ordinal), summary: z.string() });

/** An agent may read the backlog. Only the person orders it, or has any of it start. */
export const backlogOperations = {
  /** The open tasks that have not started, in order, proposals too. Those with a time are in `schedule.list`. */
  'backlog.list': operation({ project: Id.optional() }, z.array(TaskSummary), ['untrusted', 'run', 'remote']),
  /** Puts a task before another one, or else last. */
  'backlog.move': operation({ ...aTask, before: Ordinal.optional() }, Done, ['remote']),
  /** Has a task wait for another one, or for none. A circle is refused. */
  'backlog.after': operation({ ...aTask, after: Ordinal.optional() }, Done, ['remote']),
  /** Takes an agent's proposal into the backlog. To decline it, archive it. */
  'backlog.accept': operation(aTask, Done, ['remote']),
  /** Starts what is written down now, each task in a worktree, at most `devam.maxRunning` at once. */
  'backlog.work': operation({ project: Id, untilGreen: z.boolean().optional() }, Done, ['remote']),
  /** No more of it starts. What has started goes on. */
  'backlog.stop': operation({ project: Id }, Done, ['remote']),
  /** The steps of the task's approved plan. Empty when it has none. */
  'plan.steps': operation(aTask, z.array(z.string()), ['untrusted', 'run', 'remote']),
  /** Writes down those steps (counted from 1; all when left out) as tasks, each after the one before. */
  'plan.toTasks': operation({ ...aTask, steps: z.array(Ordinal).optional() }, Done, ['remote']),

  /** The tasks that start at a time, or again and again. The soonest is first. */
  'schedule.list': operation({ project: Id.optional() }, z.array(TaskSummary), [
    'untrusted',
    'run',
    'remote',
  ]),
  /** Times that pass while it is paused are not made up for. */
  'schedule.pause': operation({ ...aTask, paused: z.boolean() }, Done, ['remote']),
  /** Archives the task that holds the schedule. The tasks that it started stay. */
  'schedule.delete': operation(aTask, Done, ['remote']),
};
