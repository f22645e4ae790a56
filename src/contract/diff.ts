import * as z from 'zod';
import { FileChange } from '../model/file-change';
import { Ordinal } from '../model/values';

/** Which changes of a task. A run that is left out is the current one. */
export const Scope = z.discriminatedUnion('of', [
  z.object({ of: z.literal('run'), run: Ordinal.optional() }),
  z.object({ of: z.literal('turn'), run: Ordinal.optional(), turn: Ordinal }),
  /** The task's changes: what stands of its current attempt, whichever runs made it. */
  z.object({ of: z.literal('task') }),
  /** The same, from the turns that ended since the person last looked. */
  z.object({ of: z.literal('unseen') }),
  z.object({ of: z.literal('attempts'), run: Ordinal, against: Ordinal }),
]);
export type Scope = z.infer<typeof Scope>;

export const Diff = z.object({
  task: Ordinal,
  /** The run that remarks on this diff go to. */
  run: Ordinal,
  /** When two attempts are compared: the run whose files are on the side before. */
  against: Ordinal.optional(),
  title: z.string(),
  directory: z.string(),
  files: z.array(FileChange),
  /** What the diff cannot show, such as a turn whose checkpoint failed. */
  notes: z.array(z.string()),
});
export type Diff = z.infer<typeof Diff>;
