import * as z from 'zod';
import type { RunSummary, TaskSummary } from '../../contract/summaries';
import { Id, Ordinal } from '../../model/values';
import type { Services } from '../services';
import { pickTask } from '../tasks/pick-task';

/** What a command is about. Tree rows have this shape, and so do the arguments of buttons and key bindings. */
const Subject = z.object({
  project: Id.optional(),
  task: Ordinal.optional(),
  run: Ordinal.optional(),
  turn: Ordinal.optional(),
  /** A changed file, as its diff names it. */
  path: z.string().optional(),
  finding: Id.optional(),
  revert: Id.optional(),
  approval: Id.optional(),
  /** An answer that a button has already chosen. */
  decision: z.enum(['allow', 'deny']).optional(),
  /** A paged list in the tree. */
  list: z.string().optional(),
});
export type Subject = z.infer<typeof Subject>;

/** A comment thread stands for its first comment. */
const Thread = z.object({ comments: z.array(Subject) }).transform(({ comments }) => comments[0]);

/** What the editor handed to a command, as far as it names something of Devam's. */
export function subjectOf(argument: unknown): Subject {
  return Thread.safeParse(argument).data ?? Subject.safeParse(argument).data ?? {};
}

export interface Target {
  task: TaskSummary;
  /** Only when one run was meant. */
  run: RunSummary | undefined;
}

/**
 * The task that a command was given; else the one whose page is in front, the selected one, the focused one, or the
 * person's pick. A task that the command does not `fit` is passed over. Nothing, when they cancel.
 */
export async function targetOf(
  services: Services,
  subject: Subject,
  fits: (task: TaskSummary) => boolean = () => true,
): Promise<Target | undefined> {
  const { devam, tree, taskPages } = services;
  const read = async (number: number, run: number | undefined) => {
    const task = await devam.call('task.summary', { task: number });
    return { task, run: task.runs.find((each) => each.number === run) };
  };
  if (subject.task) return read(subject.task, subject.run);

  const { activeTask } = taskPages;
  const atHand: Subject | undefined =
    activeTask && activeTask !== tree.selected?.task ? { task: activeTask } : tree.selected;
  const selected = atHand?.task ? await read(atHand.task, atHand.run) : undefined;
  if (selected && fits(selected.task)) return selected;

  const { focus } = await devam.call('overview', {});
  const task = focus && !selected && fits(focus.task) ? focus.task : await pickTask(services, { fits });
  return task && { task, run: undefined };
}

export function currentRun(task: TaskSummary): RunSummary | undefined {
  return task.runs.find(({ number }) => number === task.currentRun);
}

/** The run whose work is meant. A review has none of its own, so it stands for the run that it reviews. */
export function workRun({ task, run }: Target): RunSummary | undefined {
  const meant = run?.role === 'review' ? task.runs.find(({ number }) => number === run.follows?.run) : run;
  return meant ?? currentRun(task);
}
