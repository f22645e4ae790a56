import { window } from 'vscode';
import type { TaskSummary } from '../../contract/summaries';
import { requireTrust } from '../connection/workspace';
import type { Services } from '../services';
import { inertLine, t, taskName } from '../ui/labels';
import { answered, confirm, flash, nothingToDo, toast } from '../ui/notifications';
import { pick } from '../ui/rows';
import { action, type Subject } from '../ui/subject';
import { pickTask, projectHere, targetOf } from './target';

/** Says first what will start, since that spends the person's usage while they are away. */
export async function workBacklog(services: Services, subject: Subject): Promise<void> {
  const { devam } = services;
  requireTrust();
  const project = await projectHere(services, subject);
  const tasks = await devam.call('backlog.list', { project: project.id });
  const count = tasks.filter(({ waiting }) => waiting?.state !== 'proposed').length;
  if (count === 0) {
    const add = action(t`Add to the Backlog`, 'devam.addToBacklog', { project: project.id });
    nothingToDo(t`The backlog of ${project.name} is empty.`, add);
  }
  const { command } = await devam.call('check.suggest', { directory: project.root });
  const description = t`in order, each in a worktree of its own`;
  const rows = [
    { untilGreen: false, label: t`Start the backlog: ${count}`, description },
    ...(command
      ? [{ untilGreen: true, label: t`The same, until the check passes`, description: inertLine(command) }]
      : []),
  ];
  const { untilGreen } = await pick(rows, { title: t`Work Through the Backlog` });
  services.devam.prepareToStartAgent();
  services.windowState.markUsed(project.root);
  toast('info', (await devam.call('backlog.work', { project: project.id, untilGreen })).summary);
}

export async function stopBacklog(services: Services, subject: Subject): Promise<void> {
  const project = await projectHere(services, subject);
  flash((await services.devam.call('backlog.stop', { project: project.id })).summary);
}

/** Moves a task one place, or to the place of the task that it was dropped `onto`. */
export async function moveInBacklog(services: Services, subject: Subject, by: -1 | 1): Promise<void> {
  const { number: task, project } = await waitingTask(services, subject);
  const order = (await services.devam.call('backlog.list', { project: project.id })).map(
    ({ number }) => number,
  );
  const place = subject.onto ? order.indexOf(subject.onto) : order.indexOf(task) + by;
  if (place < 0) return;
  await services.devam.call('backlog.move', { task, before: order.filter((each) => each !== task)[place] });
}

export async function startAfter(services: Services, subject: Subject): Promise<void> {
  const task = await waitingTask(services, subject);
  const { number: after } = await pickPredecessor(services, task.project.id, task.number);
  flash((await services.devam.call('backlog.after', { task: task.number, after })).summary);
}

/** It stays in the backlog, and starts neither after another task nor with the rest. */
export async function stopWaiting(services: Services, subject: Subject): Promise<void> {
  const { number: task, waiting } = await waitingTask(services, subject);
  await services.devam.call('run.stop', { task });
  if (waiting?.after) await services.devam.call('backlog.after', { task });
}

export function pickPredecessor(services: Services, project?: string, not?: number): Promise<TaskSummary> {
  return pickTask(services, {
    project,
    title: t`Start When Which Task Is Done?`,
    fits: ({ number, status, waiting }) => number !== not && status === 'open' && !waiting?.repeats,
  });
}

export async function acceptProposal(services: Services, subject: Subject): Promise<void> {
  const { number: task } = await waitingTask(services, subject);
  flash((await services.devam.call('backlog.accept', { task })).summary);
}

export async function planToTasks(services: Services, subject: Subject): Promise<void> {
  const { devam } = services;
  const { task } = await targetOf(services, subject, ({ runs }) => runs.length > 0);
  const rows = (await devam.call('plan.steps', { task: task.number })).map((step, at) => ({
    step: at + 1,
    label: inertLine(step, 200),
    picked: true,
  }));
  if (rows.length === 0) nothingToDo(t`#${task.number} has no approved plan with steps.`);
  const title = t`Make Tasks from the Plan of ${taskName(task, 40)}`;
  const steps = (await answered(window.showQuickPick(rows, { title, canPickMany: true }))).map(
    ({ step }) => step,
  );
  if (steps.length === 0) return;
  const { summary } = await devam.call('plan.toTasks', { task: task.number, steps });
  toast(
    'info',
    summary,
    action(t`Work Through the Backlog`, 'devam.workBacklog', { project: task.project.id }),
  );
}

export async function pauseSchedule(services: Services, subject: Subject, paused: boolean): Promise<void> {
  const { number: task } = await waitingTask(services, subject);
  flash((await services.devam.call('schedule.pause', { task, paused })).summary);
}

export async function deleteSchedule(services: Services, subject: Subject): Promise<void> {
  const task = await waitingTask(services, subject);
  await confirmDeletingSchedule(task);
  flash((await services.devam.call('schedule.delete', { task: task.number })).summary);
}

export async function confirmDeletingSchedule(task: TaskSummary): Promise<void> {
  await confirm(
    t`Delete the schedule of ${taskName(task)}?`,
    t`The tasks that it has started stay.`,
    t`Delete`,
  );
}

async function waitingTask(services: Services, subject: Subject): Promise<TaskSummary> {
  return (await targetOf(services, subject, ({ waiting }) => waiting !== undefined)).task;
}
