import { window } from 'vscode';
import type { TaskSummary } from '../../contract/summaries';
import { isAtWork } from '../../model/session';
import { dotted } from '../../model/text';
import { openPage } from '../documents/text-pages';
import type { Services } from '../services';
import { runName, standingName, t, taskName } from '../ui/labels';
import { answered, confirm, flash, toast } from '../ui/notifications';
import { action, type Subject } from '../ui/subject';
import { targetOf } from './target';

/** The task's page, at the run or turn that was meant. */
export async function openTask(services: Services, subject: Subject): Promise<void> {
  const target = await targetOf(services, subject);
  services.taskPages.open({ task: target.task.number, run: target.run?.number, turn: subject.turn });
}

export async function showBrief(services: Services, subject: Subject): Promise<void> {
  const target = await targetOf(services, subject);
  await openPage({ kind: 'brief', task: target.task.number });
}

export async function showRecord(services: Services, subject: Subject): Promise<void> {
  const target = await targetOf(services, subject);
  const run = { task: target.task.number, run: target.run?.number };
  await openPage({ kind: 'record', ...run });
  await services.devam.call('task.seen', run);
}

export async function renameTask(services: Services, subject: Subject): Promise<void> {
  const { task } = await targetOf(services, subject);
  const title = await answered(
    window.showInputBox({
      title: t`Rename #${task.number}`,
      value: task.title,
      validateInput: (value) => (value.trim() ? undefined : t`A task needs a title.`),
    }),
  );
  await services.devam.call('task.rename', { task: task.number, title });
}

export async function markDone(services: Services, subject: Subject): Promise<void> {
  await closeTask(services, subject, 'done');
}

export async function archiveTask(services: Services, subject: Subject): Promise<void> {
  await closeTask(services, subject, 'archived');
}

export async function reopenTask(services: Services, subject: Subject): Promise<void> {
  const { task } = await targetOf(services, subject, ({ status }) => status !== 'open');
  await services.devam.call('task.status', { task: task.number, status: 'open' });
  flash(t`${taskName(task)} is open again.`);
}

export async function deleteTask(services: Services, subject: Subject): Promise<void> {
  const { task } = await targetOf(services, subject);
  const detail = t`Its agents are stopped, and its record and diffs are removed for good. The files it changed and its worktrees stay.`;
  await confirm(t`Delete ${taskName(task)}?`, detail, t`Delete`);
  await services.devam.call('task.delete', { task: task.number });
  services.terminals.close({ task: task.number });
}

async function closeTask(services: Services, subject: Subject, status: 'done' | 'archived'): Promise<void> {
  const { task } = await targetOf(services, subject, (each) => each.status !== status);
  await confirmClosing(task, status);
  const { warnings } = await services.devam.call('task.status', { task: task.number, status });
  services.terminals.close({ task: task.number });
  const closed = status === 'done' ? t`${taskName(task)} is done.` : t`${taskName(task)} is archived.`;
  if (warnings.length === 0) flash(closed);
  else
    toast(
      'warning',
      [closed, ...warnings].join(' '),
      action(t`Open`, 'devam.openTask', { task: task.number }),
    );
}

/** Closing a task ends its agents, so this asks while any is at work. */
export async function confirmClosing(task: TaskSummary, status: 'done' | 'archived'): Promise<void> {
  const atWork = task.runs.filter(isAtWork).map((run) => dotted(runName(run), standingName(run.standing)));
  if (atWork.length === 0) return;
  const yes = status === 'done' ? t`Stop and Mark Done` : t`Stop and Archive`;
  await confirm(t`An agent is still at work on ${taskName(task)}. Stop it?`, atWork.join('\n'), yes);
}
