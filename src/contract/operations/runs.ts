import * as z from 'zod';
import { Answer } from '../../model/approval';
import { Upload } from '../../model/message';
import { Relation } from '../../model/run';
import { Id, Ordinal } from '../../model/values';
import { Address } from '../../platform/sockets';
import { Sent } from '../result';
import { ApprovalSummary } from '../summaries';
import { aRun, aTask, Nothing, operation } from './operation';
import { runChoices } from './tasks';

/** What can go with a follow-up. With `now` it goes into the running turn, if there is one. */
export const messageExtras = { attachments: z.array(Upload).optional(), now: z.boolean().optional() };

/** Where a composer's words would go: to a task's run, or to a new task in a directory. */
const composer = {
  task: Ordinal.optional(),
  run: Ordinal.optional(),
  directory: z.string().optional(),
  agent: z.string().optional(),
};

export const runOperations = {
  /**
   * Attaches to, resumes or restarts the run's conversation, and queues `text` for it. Never routed. If another run has
   * taken over its directory, this fails with `replaced`, unless `takeBack` says to stop that run.
   */
  'run.continue': operation(
    {
      id: Id,
      ...aRun,
      text: z.string().optional(),
      ...messageExtras,
      interrupt: z.boolean().default(false),
      takeBack: z.boolean().optional(),
    },
    Sent,
    ['run', 'remote'],
  ),
  /** Starts another run that follows `run`. A `rival` always gets a worktree; a `retry` does when `fresh`. */
  'run.follow': operation(
    {
      id: Id,
      ...aRun,
      relation: Relation,
      ...runChoices,
      attachments: messageExtras.attachments,
      agent: z.string().optional(),
      directory: z.enum(['same', 'fresh']).default('same'),
      text: z.string().optional(),
    },
    Sent,
    ['run', 'remote'],
  ),
  /** Puts a queued message before another one of its run, or else last. */
  'message.move': operation({ ...aTask, message: Id, before: Id.optional() }, Nothing, ['run', 'remote']),
  /** The agent's commands and skills: its own, the project's and the user's. A message "/name …" runs one. */
  'completion.commands': operation(
    composer,
    z.array(z.object({ name: z.string(), description: z.string(), hint: z.string().optional() })),
    ['run', 'remote'],
  ),
  /** The files that best match what follows an "@", relative to where the agent works. Ignored ones are left out. */
  'completion.files': operation({ ...composer, query: z.string().max(200) }, z.array(z.string()), [
    'run',
    'remote',
  ]),
  /** Where `attachTerminal` finds a live run. Nothing, when it is not live: this never starts an agent. */
  'run.terminal': operation(aRun, z.object({ launch: Id, address: Address }).optional()),
  /** These two take every run of the task when `run` is left out, hold what is queued, and answer how many runs they reached. */
  'run.interrupt': operation(aRun, z.number(), ['run', 'remote']),
  'run.stop': operation(aRun, z.number(), ['run']),
  /** Those that wait for an answer, oldest first. */
  'approval.list': operation({}, z.array(ApprovalSummary), ['untrusted', 'run', 'remote']),
  /** Answers once the agent has taken the answer, or with `answer-sent` if it has not yet. The first answer wins. */
  'approval.answer': operation({ approval: Id, answer: Answer }, ApprovalSummary, ['remote']),
};
