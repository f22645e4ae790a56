import * as z from 'zod';
import { ContentHash, FileChange, FileVersion } from './file-change';
import { Amendment } from './memory';
import { Id, Ordinal, Time } from './values';

/** A file that an apply left in conflict, with what the index held for it until then. */
export const Conflicted = z.object({ path: z.string(), staged: FileVersion.optional() });
export type Conflicted = z.infer<typeof Conflicted>;

/** What git's index holds for a path: nothing, one entry at stage 0, or a conflict's sides at stages 1 to 3. */
const IndexEntries = z.array(
  z.object({
    stage: z.number().int().min(0).max(3),
    mode: FileVersion.shape.mode,
    blob: ContentHash,
  }),
);
export type IndexEntries = z.infer<typeof IndexEntries>;

export const IndexUpdate = z.object({ path: z.string(), from: IndexEntries, to: IndexEntries });
export type IndexUpdate = z.infer<typeof IndexUpdate>;

/** All that one revert, apply or undo does to the files and to the index. */
export const RewritePlan = z.object({ files: z.array(FileChange), index: z.array(IndexUpdate) });
export type RewritePlan = z.infer<typeof RewritePlan>;

/** Files that Devam itself rewrote at the person's request. `files` is what it did, so that it can be undone. */
export const Revert = z.object({
  id: Id,
  taskId: Id,
  runId: Id,
  /** Present when only this turn of the run was taken back. */
  turn: Ordinal.optional(),
  /** Present when the files are not in the run's directory, as its agent had moved to another. */
  directory: z.string().optional(),
  /** Present when nothing was taken back: the run's worktree was applied to this checkout. */
  appliedTo: z.string().optional(),
  /**
   * Present when nothing was taken back: the run's worktree was brought up to date with this commit. `files` is then all
   * of the worktree's changes, counted from there, and stands in for the turns before it.
   */
  base: ContentHash.optional(),
  files: z.array(FileChange),
  /** Of a revert: what it took out of the index. */
  unstaged: z.array(IndexUpdate).optional(),
  /** Of an apply: all that the worktree differed in from its base. The next apply starts from there. */
  brought: z.array(FileChange).optional(),
  conflicted: z.array(Conflicted).optional(),
  createdAt: Time,
  undoneAt: Time.optional(),
  /** Recorded before the first write and cleared after the last, so that the next owner can complete it after a kill. */
  pending: RewritePlan.optional(),
  amendment: Amendment.optional(),
});
export type Revert = z.infer<typeof Revert>;
