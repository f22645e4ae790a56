import * as z from 'zod';
import { ContentHash } from '../../model/file-change';
import { Finding, Severity } from '../../model/finding';
import { Id, Ordinal } from '../../model/values';
import { Sent } from '../result';
import { FindingRecord } from '../task-record';
import { aRun, aTask, Nothing, operation } from './operation';

const Paths = z.array(z.string());

/** `revert` names what was done for `revert.undo`. It is absent when no file had to change. */
const Rewritten = z.object({ revert: Id.optional(), paths: Paths, summary: z.string() });

export const reviewOperations = {
  'findings.list': operation(aTask, z.array(FindingRecord)),
  /** `anchor` is the hash of the side that `line` counts in. `by` is the run that remarks, if not the person. */
  'findings.add': operation(
    {
      id: Id,
      ...aRun,
      by: Ordinal.optional(),
      path: z.string().optional(),
      line: Ordinal.optional(),
      anchor: ContentHash.optional(),
      severity: Severity.optional(),
      text: z.string(),
    },
    Nothing,
  ),
  'findings.mark': operation(
    {
      ...aTask,
      findings: z.array(Id),
      state: Finding.shape.state.exclude(['sent']).optional(),
      ticked: z.boolean().optional(),
    },
    Nothing,
  ),
  /** Sends these findings, or the ticked ones, to the author as one message. */
  'findings.send': operation(
    { id: Id, ...aTask, findings: z.array(Id).optional(), text: z.string().optional() },
    Sent,
  ),
  /** Has a reviewer (`run`, else the latest) look at what changed since its review, in its own conversation. */
  'findings.recheck': operation({ id: Id, ...aRun, text: z.string().optional() }, Sent),

  /** Takes back a run, one turn of it, or one file of either. A `conflict` names the places, and changes nothing. */
  revert: operation(
    { id: Id, ...aRun, turn: Ordinal.optional(), path: z.string().optional() },
    Rewritten.extend({
      left: Paths.optional(),
      /** The run's worktree was applied, and the checkout keeps that. */
      stillApplied: z.boolean().optional(),
    }),
  ),
  /** Undoes a revert or an apply: the task's latest, when none is named. */
  'revert.undo': operation({ ...aTask, revert: Id.optional() }, Rewritten),

  /** Brings a worktree's changes into the task's checkout. Conflicts are left there as a merge leaves them. */
  'worktree.apply': operation(
    { id: Id, ...aRun },
    Rewritten.extend({ directory: z.string(), conflicted: Paths }),
  ),
  /** Stops the runs in it first. `savedAs` is the branch that holds what was not merged. */
  'worktree.remove': operation(aRun, z.object({ savedAs: z.string().optional(), summary: z.string() })),
  /** Makes this attempt the task's current run, and stops its rivals. Their files stay. */
  'run.keep': operation({ ...aTask, run: Ordinal }, Nothing),

  /** Stages exactly the task's changes. The person commits. */
  'task.finish': operation(
    aTask,
    z.object({
      directory: z.string(),
      staged: Paths,
      left: z.array(z.object({ path: z.string(), because: z.string() })),
      commitMessage: z.string(),
    }),
  ),
  /** A pull request's title and description, from the record. */
  'task.describe': operation(aTask, z.object({ title: z.string(), body: z.string() })),
};
