import * as z from 'zod';
import { Scope } from '../../contract/diff';
import { Id, Ordinal } from '../../model/values';

const action = <const Kind extends string, Shape extends z.ZodRawShape>(kind: Kind, shape: Shape) =>
  z.object({ kind: z.literal(kind), ...shape });

/** A run that is left out is the task's current one. */
const aRun = { run: Ordinal.optional() };

/** What a task's page asks of the editor around it. The editor, not the page, asks for any confirmation. */
export const PageAction = z.discriminatedUnion('kind', [
  /** Resumes the run if need be, and shows its terminal. */
  action('continue', aRun),
  /** Shows a live run's terminal, and starts nothing. */
  action('terminal', aRun),
  /** Opens the agent's own log-in in a terminal. */
  action('log-in', aRun),
  action('review', aRun),
  action('handoff', aRun),
  action('retry', aRun),
  action('changes', { scope: Scope }),
  /** One file's diff. `path` is to be looked up in that scope's changes, never opened as it is. */
  action('file', { scope: Scope, path: z.string() }),
  action('finding', { id: Id }),
  action('revert', { run: Ordinal, turn: Ordinal.optional(), path: z.string().optional() }),
  action('undo', { revert: Id }),
  action('compare', { run: Ordinal, against: Ordinal }),
  action('keep', { run: Ordinal }),
  action('apply', { run: Ordinal }),
  /** Brings a worktree up to date with its base. */
  action('update', aRun),
  /** Starts the worktree's run command, and opens what it serves. */
  action('preview', aRun),
  action('remove-worktree', aRun),
  action('pull-request', aRun),
  /** Opens another task's page. */
  action('task', { task: Ordinal }),
  action('finish', {}),
  action('copy-description', {}),
  action('link', { url: z.url({ protocol: /^https?$/ }) }),
]);
export type PageAction = z.infer<typeof PageAction>;
