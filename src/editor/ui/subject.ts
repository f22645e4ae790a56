import { commands, type Command } from 'vscode';
import * as z from 'zod';
import type titles from '../../../package.nls.json';
import { Intent } from '../../contract/intent';
import type { RunSummary, TaskSummary } from '../../contract/summaries';
import { successorOf } from '../../model/run';
import { Id, Ordinal } from '../../model/values';

/** What a command is about. Tree rows have this shape, and so do the arguments of buttons and key bindings. */
export const Subject = z.object({
  project: Id.optional(),
  task: Ordinal.optional(),
  run: Ordinal.optional(),
  turn: Ordinal.optional(),
  /** A changed file, as its diff names it. */
  path: z.string().optional(),
  /** All of the run is meant, so there is no need to ask which part. */
  whole: z.boolean().optional(),
  finding: Id.optional(),
  revert: Id.optional(),
  approval: Id.optional(),
  /** An answer that a button has already chosen. */
  decision: z.enum(['allow', 'deny']).optional(),
  choice: z.string().optional(),
  intent: Intent.optional(),
  /** A step of a sentence that waits for a turn to end. */
  step: Id.optional(),
  /** An agent that a button has already chosen. */
  agent: z.string().optional(),
  /** The command came from a row that the editor could no longer name, so nothing may be assumed about its task. */
  lostRow: z.boolean().optional(),
  /** One of the project's lists in the tree. */
  part: z.enum(['current', 'backlog', 'schedules', 'history']).optional(),
  /** The task that this one was dropped on. */
  onto: Ordinal.optional(),
});
export type Subject = z.infer<typeof Subject>;

/** A comment thread stands for its first comment. */
const Thread = z.object({ comments: z.array(Subject) }).transform(({ comments }) => comments[0]);

/** The subject in a command's argument. Empty for any other argument, such as a file's URI. */
export function subjectOf(argument: unknown): Subject {
  return Thread.safeParse(argument).data ?? Subject.safeParse(argument).data ?? {};
}

export interface Target {
  task: TaskSummary;
  /** The run that was named, as by its row. */
  run?: RunSummary;
  /** The run whose terminal or diff the person is looking at, when none was named. */
  shown?: RunSummary;
}

export function currentRun(task: TaskSummary): RunSummary | undefined {
  return task.runs.find(({ number }) => number === task.currentRun);
}

/**
 * The run whose work is meant. A review has none of its own, so it stands for the run that it reviews. A run that is only
 * shown stands for whoever has its files now.
 */
export function workRun({ task, run, shown }: Target): RunSummary | undefined {
  const named = run?.role === 'review' ? task.runs.find(({ number }) => number === run.follows?.run) : run;
  return named ?? successorOf(shown, task.runs) ?? currentRun(task);
}

/** The latest run of the hand-offs and retries that replaced `run`. Undefined when none did. */
export function replacementOf(run: RunSummary, task: TaskSummary): RunSummary | undefined {
  const next = task.runs.findLast(
    ({ follows }) =>
      follows?.run === run.number && (follows.relation === 'handoff' || follows.relation === 'retry'),
  );
  return next && (replacementOf(next, task) ?? next);
}

export function attemptsOf(task: TaskSummary): RunSummary[] {
  return task.runs.filter(({ role }) => role === 'work');
}

/** One of Devam's commands, as a button, a lens or a row's click. */
export function action(title: string, command: CommandId, subject: Subject = {}): Command {
  return { title, command, arguments: [subject] };
}

export function perform({ command, arguments: given = [] }: Command): Thenable<unknown> {
  return commands.executeCommand(command, ...(given as unknown[]));
}

/** Taken from the manifest's titles, so that a command can be named without importing its code. */
export type CommandId = IdOf<keyof typeof titles>;
type IdOf<Key> = Key extends `command.${infer Name}` ? `devam.${Name}` : never;

export function hasWorktree({ worktree, worktreeRemoved }: RunSummary): boolean {
  return worktree !== undefined && !worktreeRemoved;
}
