import * as z from 'zod';
import { Answer } from '../../model/approval';
import { Relation } from '../../model/run';
import { Id } from '../../model/values';
import { Address } from '../../platform/sockets';
import { Sent } from '../result';
import { ApprovalSummary } from '../summaries';
import { aRun, operation } from './operation';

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
      agent: z.string().optional(),
      directory: z.enum(['same', 'fresh']).default('same'),
      text: z.string().optional(),
    },
    Sent,
    ['run'],
  ),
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
