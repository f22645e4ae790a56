import * as z from 'zod';
import { Id } from './values';

/** Where a repository stood. Both are absent in a plain folder; `branch` is absent when detached. */
export const GitPosition = z.object({ branch: z.string().optional(), head: z.string().optional() });
export type GitPosition = z.infer<typeof GitPosition>;

export const ContentHash = z.string().regex(/^[0-9a-f]{40,64}$/);

/** A file at one moment. A symbolic link's content is its target. */
export const FileVersion = z.object({
  mode: z.enum(['file', 'executable', 'symlink']),
  size: z.number().int().nonnegative(),
  /** Names its bytes in the project's contents. Absent when they were skipped. */
  hash: ContentHash.optional(),
  skipped: z.enum(['too-large', 'unreadable']).optional(),
});
export type FileVersion = z.infer<typeof FileVersion>;

/** Why a change may not be the agent's alone. */
export const Mark = z.enum([
  /** A pull, a merge or a branch switch touched the file too. */
  'git',
  /** The person changed the file too during the turn, or may have. */
  'person',
  /** Another run in the same directory changed the file too, or may have. */
  'overlap',
  /** The file was changed between two of the turns. */
  'between-turns',
  /** The turn's end was not seen, so later edits may be included. */
  'unattended',
]);
export type Mark = z.infer<typeof Mark>;

/** What happened to one file. No `before` is an addition, no `after` a deletion. */
export const FileChange = z.object({
  /** With forward slashes. Relative to the run's directory, or absolute for a file in an added directory. */
  path: z.string(),
  renamedFrom: z.string().optional(),
  before: FileVersion.optional(),
  after: FileVersion.optional(),
  binary: z.boolean(),
  added: z.number().int().nonnegative(),
  removed: z.number().int().nonnegative(),
  marks: z.array(Mark),
});
export type FileChange = z.infer<typeof FileChange>;

/** A file change as the record holds it: under the turn that made it. */
export const TurnFile = FileChange.extend({ id: Id, taskId: Id, runId: Id, turnId: Id });
export type TurnFile = z.infer<typeof TurnFile>;

/** `directory` is set when the agent had moved out of its run's, into another worktree. */
const ChangesInDirectory = z.object({ files: z.array(FileChange), directory: z.string().optional() });

/** What the agent changed in a turn, or why there is nothing to show. */
export const TurnChanges = z.union([
  ChangesInDirectory.extend({
    leftOut: z.array(z.string()).optional(),
    /** What it changed in other directories, before it moved to this one. */
    earlier: z.array(ChangesInDirectory).optional(),
  }),
  z.object({ missing: z.string() }),
]);
export type TurnChanges = z.infer<typeof TurnChanges>;

export function totalsOf(files: FileChange[]): { files: number; added: number; removed: number } {
  const sum = (side: 'added' | 'removed') => files.reduce((total, file) => total + file[side], 0);
  return { files: files.length, added: sum('added'), removed: sum('removed') };
}
