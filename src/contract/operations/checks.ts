import * as z from 'zod';
import { Check } from '../../model/check';
import { Usage } from '../../model/turn';
import { Count, Ordinal } from '../../model/values';
import { RunSummary } from '../summaries';
import { aRun, aTask, operation } from './operation';

/** All the runs of a task in one directory, under the number of the latest. */
export const Attempt = RunSummary.pick({
  agentName: true,
  options: true,
  standing: true,
  check: true,
  turnCount: true,
  fileCount: true,
  added: true,
  removed: true,
}).extend({
  run: Ordinal,
  /** A bare follow-up goes to it. */
  current: z.boolean(),
  /** Findings about its changes that are open, or were sent and not checked since. */
  findings: Count,
  usage: Usage.optional(),
});
export type Attempt = z.infer<typeof Attempt>;

export const checkOperations = {
  /** Runs the project's check in the run's directory, and answers when it has ended. A failed check is no error. */
  'check.run': operation(aRun, Check, ['remote']),
  /** The latest result for the run's directory, with its output. */
  'check.read': operation(aRun, Check.optional(), ['untrusted', 'run', 'remote']),
  /** The check of the project that holds `directory`, if it has one, and the commands that its manifests suggest. */
  'check.suggest': operation(
    { directory: z.string() },
    z.object({ command: z.string().optional(), suggestions: z.array(z.string()) }),
    ['run'],
  ),
  /** A task's attempts, to show side by side. */
  'task.compare': operation(aTask, z.array(Attempt), ['untrusted', 'run', 'remote']),
};
