import * as z from 'zod';
import { FileChange } from './file-change';
import { Id, Time } from './values';

/** Changes that the person took back. `files` is what the revert itself did, so that it can be undone. */
export const Revert = z.object({
  id: Id,
  taskId: Id,
  runId: Id,
  files: z.array(FileChange),
  createdAt: Time,
  undoneAt: Time.optional(),
});
export type Revert = z.infer<typeof Revert>;
