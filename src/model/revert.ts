import * as z from 'zod';
import { FileChange } from './file-change';
import { Id, Time } from './values';

/** Files that Devam itself rewrote at the person's request. `files` is what it did, so that it can be undone. */
export const Revert = z.object({
  id: Id,
  taskId: Id,
  runId: Id,
  /** Present when nothing was taken back: the run's worktree was applied to this checkout. */
  appliedTo: z.string().optional(),
  files: z.array(FileChange),
  createdAt: Time,
  undoneAt: Time.optional(),
});
export type Revert = z.infer<typeof Revert>;
