import * as z from 'zod';
import { TaskStatus } from '../../model/task';
import { Id, Ordinal, Time } from '../../model/values';
import { operation } from './operation';

/** One line of plain text. Each match is `[start, end)` in its UTF-16 units, in order and apart. */
export const Snippet = z.object({ text: z.string(), matches: z.array(z.tuple([z.number(), z.number()])) });
export type Snippet = z.infer<typeof Snippet>;

const found = {
  task: Ordinal,
  title: z.string(),
  status: TaskStatus,
  project: z.object({ id: Id, name: z.string() }),
  at: Time,
};

/** A task, and the place in it that fits the query best. A title, a goal, notes and memory are in no run. */
export const SearchHit = z.object({
  ...found,
  run: Ordinal.optional(),
  turn: Ordinal.optional(),
  in: z.enum(['title', 'goal', 'notes', 'prompt', 'answer', 'finding', 'path', 'memory']),
  snippet: Snippet,
});
export type SearchHit = z.infer<typeof SearchHit>;

/** A task that changed a file, with the last turn that did and the name that the file had then. */
export const FileHit = z.object({
  ...found,
  run: Ordinal,
  turn: Ordinal,
  agentName: z.string(),
  path: z.string(),
  /** How many of the task's turns changed it, and their lines together. */
  turns: Ordinal,
  added: z.number(),
  removed: z.number(),
});
export type FileHit = z.infer<typeof FileHit>;

export const searchOperations = {
  /**
   * Tasks that hold every word of `query`, or words that begin so or share its stem: best first, one hit for each. A task that it names
   * as "#2" comes before them. Any text is valid.
   */
  'search.text': operation(
    { query: z.string(), project: Id.optional(), limit: z.number().int().positive().max(200).default(20) },
    z.array(SearchHit),
    ['untrusted', 'run', 'remote'],
  ),
  /** Tasks that changed `file`, an absolute path in a checkout or a worktree, under any of its names. Latest first. */
  'search.file': operation({ file: z.string() }, z.array(FileHit), ['untrusted', 'run']),
};
