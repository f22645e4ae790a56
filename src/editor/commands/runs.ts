import { l10n, window, workspace } from 'vscode';
import type { TaskSummary } from '../../contract/summaries';
import { DevamError } from '../../model/errors';
import { isBusy } from '../../model/standing';
import type { Services } from '../services';
import { inertLine, runName, taskName } from '../ui/labels';
import { confirm, flash } from '../ui/notifications';
import { currentRun, type Subject } from '../ui/subject';
import { request, showSent } from './request';
import { targetOf } from './target';
import { openTask } from './tasks';

const isLive = (task: TaskSummary): boolean => task.runs.some(({ launch }) => launch);

/** A run's terminal if it is live, else its task's page. It never starts an agent. */
export async function showRun(services: Services, subject: Subject): Promise<void> {
  const target = await targetOf(services, subject);
  if (!target) return;
  const run = target.run ?? currentRun(target.task);
  const task = target.task.number;
  if (!run?.launch || !workspace.isTrusted) return openTask(services, { task, run: target.run?.number });
  await services.terminals.show({ task, run: run.number });
  await services.devam.call('task.seen', { task, run: run.number });
}

/** Continue, with nothing to say. */
export async function resume(services: Services, subject: Subject): Promise<void> {
  const { devam } = services;
  const target = await targetOf(services, subject);
  if (!target) return;
  const run = { task: target.task.number, run: target.run?.number };
  await showSent(services, await request(services, (id) => devam.call('run.continue', { id, ...run })));
}

export async function interrupt(services: Services, subject: Subject): Promise<void> {
  const target = await targetOf(services, subject, isLive);
  if (!target) return;
  const { task, run } = target;
  const reached = await services.devam.call('run.interrupt', { task: task.number, run: run?.number });
  flash(
    reached > 0 ? l10n.t('Interrupted {0}.', taskName(task)) : l10n.t('{0} is not working.', taskName(task)),
  );
}

export async function stop(services: Services, subject: Subject): Promise<void> {
  const target = await targetOf(services, subject, isLive);
  if (!target) return;
  const name = taskName(target.task);
  const reached = await stopRuns(services, target.task.number, target.run?.number);
  flash(reached > 0 ? l10n.t('Stopped {0}.', name) : l10n.t('{0} is not running.', name));
}

export async function stopAll(services: Services): Promise<void> {
  const { live } = await services.devam.call('overview', {});
  const busy = live.filter(({ runs }) => runs.some(({ standing }) => isBusy(standing)));
  const detail = busy.map((task) => taskName(task)).join('\n');
  if (
    busy.length > 0 &&
    !(await confirm(l10n.t('Stop agents that are still working?'), detail, l10n.t('Stop All')))
  ) {
    return;
  }
  await Promise.all(live.map(({ number }) => stopRuns(services, number, undefined)));
  flash(l10n.t('No agent is running now.'));
}

export async function cancelMessage(services: Services, subject: Subject): Promise<void> {
  const target = await targetOf(services, subject, ({ runs }) => runs.some(({ queued }) => queued > 0));
  if (!target) return;
  const task = target.task.number;
  const rows = (await services.devam.call('task.show', { task })).runs.flatMap((run) =>
    run.messages
      .filter(({ state }) => state === 'queued')
      .map(({ id, text }) => ({ id, label: inertLine(text), description: runName(run) })),
  );
  if (rows.length === 0) throw new DevamError('not-found', l10n.t('#{0} has no queued message.', task));
  const row = await window.showQuickPick(rows, { placeHolder: l10n.t('Which message should not be sent?') });
  if (row) await services.devam.call('message.cancel', { task, message: row.id });
}

async function stopRuns(
  { devam, terminals }: Services,
  task: number,
  run: number | undefined,
): Promise<number> {
  const reached = await devam.call('run.stop', { task, run });
  terminals.close({ task, run });
  return reached;
}

/** Goes to the most pressing thing. Pressed again while that still waits, it goes on to the next. */
export async function showNext(services: Services): Promise<void> {
  const { needsYou } = await services.devam.call('overview', {});
  const here = services.terminals.watched?.task ?? services.taskPages.activeTask;
  const at = needsYou.findIndex(({ number }) => number === here);
  const task = needsYou[(at + 1) % needsYou.length];
  if (!task) {
    flash(l10n.t('Nothing needs you.'));
    return;
  }
  await showRun(services, { task: task.number, run: task.need?.run });
  services.tree.select(task.number);
}
