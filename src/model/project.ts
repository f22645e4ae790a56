import * as z from 'zod';
import { Id, Ordinal, Time } from './values';

/** A git repository with all its worktrees, or a plain folder. The catalog says where it is now. */
export const Project = z.object({
  id: Id,
  name: z.string(),
  /** Given to every run of the project. */
  notes: z.string(),
  createdAt: Time,
});
export type Project = z.infer<typeof Project>;

/** Where a bare follow-up goes. It moves when the person sends or continues, never when they browse. */
const Focus = z.object({ task: Ordinal, run: Ordinal.optional(), at: Time });

/** Whoever uses this installation, on any channel. */
export const Person = z.object({ id: Id, focus: Focus.optional() });
export type Person = z.infer<typeof Person>;
