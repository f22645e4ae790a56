import * as z from 'zod';
import { FileChange, FileVersion } from './file-change';
import { Id, Time } from './values';

/** A file that an apply left in conflict, with what the index held for it until then. */
export const Conflicted = z.object({ path: z.string(), staged: FileVersion.optional() });
export type Conflicted = z.infer<typeof Conflicted>;

/** Files that Devam itself rewrote at the person's request. `files` is what it did, so that it can be undone. */
export const Revert = z.object({
  id: Id,
  taskId: Id,
  runId: Id,
  /** Present when nothing was taken back: the run's worktree was applied to this checkout. */
  appliedTo: z.string().optional(),
  files: z.array(FileChange),
  /** Of an apply: all that the worktree differed in from its base. The next apply starts from there. */
  brought: z.array(FileChange).optional(),
  conflicted: z.array(Conflicted).optional(),
  createdAt: Time,
  undoneAt: Time.optional(),
});
export type Revert = z.infer<typeof Revert>;
