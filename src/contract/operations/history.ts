import * as z from 'zod';
import { Count, Id } from '../../model/values';
import { Nothing, operation } from './operation';

const aProject = { project: Id };

/** Why a session, or with `line` a part of one, was left out. */
export const SkipReason = z.enum([
  'empty',
  'title-writing',
  'sub-agent',
  /** Devam started it, so the record has it already. */
  'own',
  /** Its task was deleted. */
  'deleted',
  'unreadable',
  'damaged-line',
  'unfinished-line',
  'long-line',
]);
export type SkipReason = z.infer<typeof SkipReason>;

export const ImportSummary = z.object({
  /** Sessions that became tasks. */
  imported: Count,
  /** Sessions that were known and had more to add. */
  updated: Count,
  unchanged: Count,
  /** Turns added, in both. */
  turns: Count,
  /** `text` says it for a person, count included. `files` names the first few transcripts that could not be read whole. */
  skipped: z.array(
    z.object({ reason: SkipReason, count: Count, text: z.string(), files: z.array(z.string()) }),
  ),
  /** It was cancelled. What had come in stays, and importing again brings the rest. */
  cancelled: z.boolean(),
  /** One line. */
  summary: z.string(),
});
export type ImportSummary = z.infer<typeof ImportSummary>;

/** Whether sessions started outside Devam appear by themselves. Until the person is asked, they do not. */
export const Watching = z.enum(['on', 'off', 'unasked']);
export type Watching = z.infer<typeof Watching>;

export const historyOperations = {
  /** How many of the project's past sessions are not in its record. Only their beginnings are read. */
  'history.count': operation(
    aProject,
    z.object({
      sessions: Count,
      /** Only the agents that have some. */
      agents: z.array(z.object({ id: z.string(), name: z.string(), sessions: Count })),
    }),
    ['run'],
  ),
  /** Reads the agents' transcripts into archived tasks. Sends `progress` events under `id`. */
  'history.import': operation({ id: Id, ...aProject }, ImportSummary, ['run']),
  /** Ends the import with that `id` early, if it still runs. The import itself answers with what came in. */
  'history.cancel': operation({ id: Id }, Nothing, ['run']),
  'history.watching': operation(aProject, Watching, ['untrusted', 'run']),
  /** The person's answer, kept across restarts. It covers sessions that are at work from now on, and imports no others. */
  'history.watch': operation({ ...aProject, on: z.boolean() }, Nothing),
};
