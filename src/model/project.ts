import * as z from 'zod';
import { Id, Time } from './values';

/** A git repository with all its worktrees, or a plain folder. The catalog says where it is now. */
export const Project = z.object({
  id: Id,
  name: z.string(),
  /** Given to every run of the project. */
  notes: z.string(),
  createdAt: Time,
});
export type Project = z.infer<typeof Project>;
