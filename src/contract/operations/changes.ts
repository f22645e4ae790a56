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

const aPart = { ...aRun, turn: Ordinal.optional(), path: z.string().optional() };

/** `because` completes a sentence that begins with the path. */
const Reasons = z.array(z.object({ path: z.string(), because: z.string() }));

/** Runs of an attempt that lost, with the files that they still have changed in the checkout. */
const Superseded = z.array(z.object({ run: Ordinal, paths: Paths }));

export const changeOperations = {
  /** With `look`, the person is opening it: a running turn is read up to now, and what is shown counts as seen. */
  'changes.list': operation({ ...aDiff, look: z.boolean().default(false) }, Diff, [
    'untrusted',
    'run',
    'remote',
  ]),
  /** A patch that `git apply` takes, of the whole diff or of one file or folder in it. */
  'changes.patch': operation(
    { ...aDiff, path: z.string().optional() },
    z.object({ diff: Diff, patch: Base64 }),
    ['run', 'remote'],
  ),
  /** One side of a file. */
  'changes.read': operation({ ...aTask, hash: ContentHash }, Base64, ['untrusted', 'run', 'remote']),

  /** Takes back a run, one turn of it, or one file or folder of either. A `conflict` names the places, and changes nothing. */
  revert: operation(
    { id: Id, ...aPart },
    Rewritten.extend({
      left: Paths.optional(),
      /** The run's worktree was applied, and the checkout keeps that. */
      stillApplied: z.boolean().optional(),
    }),
    ['run'],
  ),
  /** The files that `revert` would rewrite and those that it would leave. With `conflicts` it would change nothing. */
  'revert.preview': operation(
    aPart,
    z.object({ directory: z.string(), paths: Paths, left: Reasons, conflicts: Reasons }),
    ['run'],
  ),
  /** Undoes a revert or an apply: the task's latest, when none is named. */
  'revert.undo': operation({ ...aTask, revert: Id.optional() }, Rewritten, ['run']),

  /** Brings a worktree's changes into the task's checkout, and makes it the current attempt. Conflicts show as after a merge. */
  'worktree.apply': operation(
    { id: Id, ...aRun },
    Rewritten.extend({ directory: z.string(), conflicted: Paths, superseded: Superseded }),
    ['run'],
  ),
  /** Stops the runs and the preview in it, and runs the teardown command. `savedAs` is the branch that holds what was not merged, `keptIn` the folder of its ignored files. */
  'worktree.remove': operation(
    aRun,
    z.object({ savedAs: z.string().optional(), keptIn: z.string().optional(), summary: z.string() }),
    ['run'],
  ),
  /** Commits the task's changes and merges its base branch in. The agent is sent the `conflicted` files to resolve. */
  'worktree.update': operation(
    { id: Id, ...aRun },
    z.object({ summary: z.string(), conflicted: Paths, warnings: z.array(z.string()) }),
  ),
  /** Starts the project's run command in the worktree, unless it is running, and answers once it listens. */
  'preview.start': operation(aRun, z.object({ url: z.string(), summary: z.string() })),
  'preview.stop': operation(aRun, Nothing, ['run', 'remote']),
  /** Makes this attempt the task's current run, and stops its rivals. Their files stay. */
  'run.keep': operation({ ...aTask, run: Ordinal }, Nothing, ['run']),

  /** Stages exactly the task's changes. The person commits. */
  'task.finish': operation(
    aTask,
    z.object({
      directory: z.string(),
      staged: Paths,
      /** The task's files that the index held already. */
      alreadyStaged: Paths,
      /** Files with other staged changes, which the commit will hold too. */
      alsoStaged: Paths,
      left: Reasons,
      superseded: Superseded,
      /** Sentences on `alsoStaged`, `superseded`, and work that is still only in the worktree. */
      warnings: z.array(z.string()),
      commitMessage: z.string(),
    }),
    ['run'],
  ),
  /** A pull request's title and description, from the record. */
  'task.describe': operation(aTask, z.object({ title: z.string(), body: z.string() }), ['untrusted', 'run']),
};
