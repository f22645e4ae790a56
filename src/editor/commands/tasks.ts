import { l10n, window } from 'vscode';
import { isBusy } from '../../model/standing';
import type { TaskStatus } from '../../model/task';
import { openPage } from '../documents/text-pages';
import type { Services } from '../services';
import { taskName } from '../ui/labels';
import { confirm, flash } from '../ui/notifications';
import type { Subject } from '../ui/subject';
import { targetOf } from './target';

/** The task's page, at the run or turn that was meant. */
export async function openTask(services: Services, subject: Subject): Promise<void> {
  const target = await targetOf(services, subject);
  if (!target) return;
  services.taskPages.open({ task: target.task.number, run: target.run?.number, turn: subject.turn });
}

export async function showBrief(services: Services, subject: Subject): Promise<void> {
  const target = await targetOf(services, subject);
  if (target) await openPage({ kind: 'brief', task: target.task.number });
}

export async function showRecord(services: Services, subject: Subject): Promise<void> {
  const target = await targetOf(services, subject);
  if (!target) return;
  const run = { task: target.task.number, run: target.run?.number };
  await openPage({ kind: 'record', ...run });
  await services.devam.call('task.seen', run);
}

export async function renameTask(services: Services, subject: Subject): Promise<void> {
  const task = (await targetOf(services, subject))?.task;
  if (!task) return;
  const title = await window.showInputBox({
    title: l10n.t('Rename #{0}', task.number),
    value: task.title,
    validateInput: (value) => (value.trim() ? undefined : l10n.t('A task needs a title.')),
  });
  if (title) await services.devam.call('task.rename', { task: task.number, title });
}

export function markDone(services: Services, subject: Subject): Promise<void> {
  return setStatus(services, subject, 'done', (name) => l10n.t('{0} is done.', name));
}

export function archiveTask(services: Services, subject: Subject): Promise<void> {
  return setStatus(services, subject, 'archived', (name) => l10n.t('{0} is archived.', name));
}

export function reopenTask(services: Services, subject: Subject): Promise<void> {
  return setStatus(services, subject, 'open', (name) => l10n.t('{0} is open again.', name));
}

export async function deleteTask(services: Services, subject: Subject): Promise<void> {
  const task = (await targetOf(services, subject))?.task;
  if (!task) return;
  const detail = l10n.t(
    'Its agents are stopped, and its record and diffs are removed for good. The files it changed and its worktrees stay.',
  );
  if (!(await confirm(l10n.t('Delete {0}?', taskName(task)), detail, l10n.t('Delete')))) return;
  await services.devam.call('task.delete', { task: task.number });
  services.terminals.close({ task: task.number });
  services.tree.selected = undefined;
}

async function setStatus(
  services: Services,
  subject: Subject,
  status: TaskStatus,
  said: (name: string) => string,
): Promise<void> {
  const task = (await targetOf(services, subject, (each) => each.status !== status))?.task;
  if (!task) return;
  const interrupts = status !== 'open' && task.runs.some(({ standing }) => isBusy(standing));
  const question = l10n.t('Stop agents that are still working?');
  if (interrupts && !(await confirm(question, taskName(task), l10n.t('Stop All')))) return;
  await services.devam.call('task.status', { task: task.number, status });
  if (status !== 'open') services.terminals.close({ task: task.number });
  flash(said(taskName(task)));
}
