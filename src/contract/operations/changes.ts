import * as z from 'zod';
import { ContentHash } from '../../model/file-change';
import { Id, Ordinal } from '../../model/values';
import { Diff, Scope } from '../diff';
import { aRun, aTask, Nothing, operation } from './operation';

const aDiff = { ...aTask, scope: Scope.default({ of: 'run' }) };
const Base64 = z.string();

const Paths = z.array(z.string());

/** `revert` names what was done for `revert.undo`. It is absent when no file had to change. */
const Rewritten = z.object({ revert: Id.optional(), paths: Paths, summary: z.string() });

export const changeOperations = {
  /** With `look`, the person is opening it: a running turn is read up to now, and what is shown counts as seen. */
  'changes.list': operation({ ...aDiff, look: z.boolean().default(false) }, Diff, [
    'untrusted',
    'run',
    'remote',
  ]),
  /** A patch that `git apply` takes. */
  'changes.patch': operation(aDiff, z.object({ diff: Diff, patch: Base64 }), ['run', 'remote']),
  /** One side of a file. */
  'changes.read': operation({ ...aTask, hash: ContentHash }, Base64, ['untrusted', 'run', 'remote']),

  /** Takes back a run, one turn of it, or one file of either. A `conflict` names the places, and changes nothing. */
  revert: operation(
    { id: Id, ...aRun, turn: Ordinal.optional(), path: z.string().optional() },
    Rewritten.extend({
      left: Paths.optional(),
      /** The run's worktree was applied, and the checkout keeps that. */
      stillApplied: z.boolean().optional(),
    }),
    ['run'],
  ),
  /** Undoes a revert or an apply: the task's latest, when none is named. */
  'revert.undo': operation({ ...aTask, revert: Id.optional() }, Rewritten, ['run']),

  /** Brings a worktree's changes into the task's checkout. Conflicts are left there as a merge leaves them. */
  'worktree.apply': operation(
    { id: Id, ...aRun },
    Rewritten.extend({ directory: z.string(), conflicted: Paths }),
    ['run'],
  ),
  /** Stops the runs in it first. `savedAs` is the branch that holds what was not merged. */
  'worktree.remove': operation(aRun, z.object({ savedAs: z.string().optional(), summary: z.string() }), [
    'run',
  ]),
  /** Makes this attempt the task's current run, and stops its rivals. Their files stay. */
  'run.keep': operation({ ...aTask, run: Ordinal }, Nothing, ['run']),

  /** Stages exactly the task's changes. The person commits. */
  'task.finish': operation(
    aTask,
    z.object({
      directory: z.string(),
      staged: Paths,
      left: z.array(z.object({ path: z.string(), because: z.string() })),
      commitMessage: z.string(),
    }),
    ['run'],
  ),
  /** A pull request's title and description, from the record. */
  'task.describe': operation(aTask, z.object({ title: z.string(), body: z.string() }), ['untrusted', 'run']),
};
