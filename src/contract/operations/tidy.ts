import * as z from 'zod';
import { Id, Ordinal, Time } from '../../model/values';
import { aRun, aTask, operation } from './operation';

/** One move, split or merge. */
export const Tidying = z.object({
  /** The id of the request that did it, which `tidy.undo` takes. */
  id: Id,
  kind: z.enum(['move', 'split', 'merge']),
  /** The task that the work left. */
  from: Ordinal,
  /** The task that it went to, and the run that it is there. */
  task: Ordinal,
  run: Ordinal.optional(),
  /** What was done, in a sentence or two. */
  summary: z.string(),
  at: Time,
  undoneAt: Time.optional(),
});
export type Tidying = z.infer<typeof Tidying>;

/** All within one project. No file is touched, and no agent is started. */
export const tidyOperations = {
  /** Moves a run, with the reviews of it, to the task `to`. A live run stays alive. */
  'tidy.move': operation({ id: Id, ...aRun, to: Ordinal }, Tidying, ['run']),
  /** Makes a new task of a run's turns from `turn` on. The conversation goes with them. */
  'tidy.split': operation({ id: Id, ...aRun, turn: Ordinal, title: z.string().optional() }, Tidying, ['run']),
  /** Moves all of `task` into the task `into`. Its number stays, as an archived redirect. */
  'tidy.merge': operation({ id: Id, ...aTask, into: Ordinal }, Tidying, ['run']),
  /** What can still be undone, latest first: all of it, or what involves `task`. */
  'tidy.list': operation({ task: Ordinal.optional() }, z.array(Tidying), ['untrusted', 'run']),
  /** Answers with `summary` saying what the undoing did. Undoing twice changes nothing. */
  'tidy.undo': operation({ id: Id }, Tidying, ['run']),
};
