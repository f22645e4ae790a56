import * as z from 'zod';
import { AgentOffer } from '../../model/agent';
import { Issue } from '../../model/forge';
import { Upload } from '../../model/message';
import { Gauges, Profile, RunOptions } from '../../model/run';
import { TaskStatus } from '../../model/task';
import { Id, Ordinal, Time } from '../../model/values';
import { Sent } from '../result';
import { TaskSummary } from '../summaries';
import { TaskRecord } from '../task-record';
import { aRun, aTask, Nothing, operation } from './operation';

/** A profile from the settings, and options that override it. `null` leaves one to the agent. The handler checks both. */
export const runChoices = {
  options: z
    .object({ model: z.string().nullable(), effort: z.string().nullable(), mode: z.string().nullable() })
    .partial()
    .optional(),
  profile: z.string().optional(),
};

/** Wherever an input has an `id`, it is the caller's own: a request repeated with the same one is done once. */
export const taskOperations = {
  /** Newest first; `recent` is open tasks by their last activity. */
  'task.list': operation(
    {
      project: Id.optional(),
      part: z.enum(['current', 'history', 'open', 'recent', 'all']),
      offset: z.number().int().nonnegative().default(0),
      limit: z.number().int().positive().max(1000).default(50),
    },
    z.array(TaskSummary),
    ['untrusted', 'run', 'remote'],
  ),
  'task.summary': operation(aTask, TaskSummary, ['untrusted', 'run', 'remote']),
  /** `fresh` first reads the open turns of agents with no signals. That is a change, so no listener may ask for it. */
  'task.show': operation(
    {
      ...aTask,
      fresh: z.boolean().optional(),
      /** Only these turns, so that a long task costs no more than a short one: the newest, or those `before` a time, or those `around` a turn. */
      turns: z
        .object({
          limit: z.number().int().min(0).max(1000),
          before: Time.optional(),
          around: z.object({ run: Ordinal, turn: Ordinal }).optional(),
        })
        .optional(),
    },
    TaskRecord,
    ['untrusted', 'run', 'remote'],
  ),
  /** If the agent cannot start, this fails, and the task and its prompt are kept. From inside a run it only proposes. */
  'task.create': operation(
    {
      id: Id,
      directory: z.string(),
      /** Without one the agent starts idle, and the first prompt that it gets becomes the goal. */
      prompt: z.string().optional(),
      agent: z.string().optional(),
      worktree: z.boolean().default(false),
      start: z.boolean().default(true),
      ...runChoices,
      attachments: z.array(Upload).optional(),
      issue: Issue.optional(),
      addDirs: z.array(z.string()).optional(),
      /** A failed check goes back to the agent. */
      untilGreen: z.boolean().optional(),
      /** It starts when this task is done. */
      after: Ordinal.optional(),
      /** It starts at this time, which may be as it was typed: "2027-03-01T09:00", "22:30", "in 2 hours". */
      at: z.union([Time, z.string().max(200)]).optional(),
      /** A copy of it starts at each of these times: a cron pattern, or words such as "weekday at 9". */
      every: z.string().max(200).optional(),
      /** Whose clocks `at` and `every` go by. The default is the caller's. */
      timeZone: z.string().max(100).optional(),
    },
    Sent,
    ['run', 'remote'],
  ),
  /** The task that is writing in `directory` now, so that a second writer can be offered a worktree. */
  'task.writing': operation({ directory: z.string() }, TaskSummary.optional(), ['run']),
  'task.rename': operation({ ...aTask, title: z.string() }, Nothing, ['run']),
  /** Later agents take these as the person's words, so an agent adds its own through MCP. */
  'task.notes': operation({ ...aTask, notes: z.string() }, Nothing),
  /** Done and archived also end its sessions. `warnings` say what is left undone, such as held messages. */
  'task.status': operation({ ...aTask, status: TaskStatus }, z.object({ warnings: z.array(z.string()) }), [
    'run',
    'remote',
  ]),
  /** Removes its record and stored contents. The files it changed stay, and so do its worktrees. */
  'task.delete': operation(aTask, Nothing, ['run']),
  /** The person has looked at this run, or at every run when it is left out. */
  'task.seen': operation(aRun, Nothing, ['untrusted', 'run', 'remote']),
  'task.brief': operation(aTask, z.string(), ['untrusted', 'run']),
  /** Answers once nothing of the task is queued, starting, working, being checked or about to be delivered. */
  'task.wait': operation(aTask, TaskSummary, ['run']),

  /** Changes a run's options, from its next turn on. A task that has not started keeps them for its first run. */
  'run.configure': operation(
    { ...aRun, ...runChoices },
    z.object({ options: RunOptions, summary: z.string(), warnings: z.array(z.string()) }),
    ['run', 'remote'],
  ),
  /** What can be chosen for a run of `task`, or for a new task in `directory`. It may start the agent to ask it. */
  'agent.options': operation(
    {
      task: Ordinal.optional(),
      run: Ordinal.optional(),
      directory: z.string().optional(),
      agent: z.string().optional(),
    },
    z.object({
      agent: z.string(),
      supports: z.array(RunOptions.keyof()),
      models: AgentOffer.shape.models,
      profiles: z.array(Profile.extend({ name: z.string() })),
    }),
    ['run', 'remote'],
  ),
  /** For each agent, the usage windows that it reported last. */
  'usage.limits': operation(
    {},
    z.array(
      z.object({
        agent: z.string(),
        agentName: z.string(),
        at: Time,
        windows: Gauges.shape.windows.unwrap(),
      }),
    ),
    ['untrusted', 'run', 'remote'],
  ),

  /** Queues a held message as a new one with this `id`, or changes a queued one in place. `text` replaces its words. */
  'message.send': operation(
    { id: Id, ...aTask, message: Id, text: z.string().optional(), now: z.boolean().optional() },
    Sent,
    ['run', 'remote'],
  ),
  /** Changes the words of a held or queued message. Either way it is held afterwards. */
  'message.edit': operation({ ...aTask, message: Id, text: z.string() }, Nothing, ['run', 'remote']),
  /** Drops a held or queued message. */
  'message.cancel': operation({ ...aTask, message: Id }, Nothing, ['run', 'remote']),
};
