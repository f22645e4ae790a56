import { l10n, window, workspace } from 'vscode';
import type { RunSummary, TaskSummary } from '../../contract/summaries';
import { DevamError } from '../../model/errors';
import type { Services } from '../services';
import { inertLine, runName, taskName, tookOver } from '../ui/labels';
import { confirm, flash } from '../ui/notifications';
import { currentRun, isAtWork, replacementOf, type Subject, type Target } from '../ui/subject';
import { request, showSent } from './request';
import { targetOf } from './target';
import { openTask } from './tasks';

const isLive = (task: TaskSummary): boolean => task.runs.some(({ launch }) => launch);

/** A run's terminal if it is live, else its task's page. It never starts an agent. */
export async function showRun(services: Services, subject: Subject): Promise<void> {
  const target = await targetOf(services, subject);
  if (!target) return;
  const run = target.run ?? target.shown ?? currentRun(target.task);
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
  const meant = target.run ?? target.shown;
  const chosen = meant && (await confirmRun(target.task, meant));
  if (meant && !chosen) return;
  const run = { task: target.task.number, run: chosen?.number };
  await showSent(services, await request(services, (id) => devam.call('run.continue', { id, ...run })));
}

/** Asks before bringing back an agent that another has replaced. Returns the run to go on with, or nothing on cancel. */
export async function confirmRun(task: TaskSummary, run: RunSummary): Promise<RunSummary | undefined> {
  const replacement = run.launch ? undefined : replacementOf(run, task);
  if (!replacement) return run;
  const choices = [
    { run: replacement, title: l10n.t('Go to Run {0}', replacement.number) },
    { run, title: l10n.t('Bring Back Run {0}', run.number) },
  ];
  const detail =
    replacement.directory === run.directory
      ? l10n.t('If you bring back {0}, both work on the same files.', runName(run))
      : undefined;
  const question = `${taskName(task, 60)}: ${tookOver(replacement)}`;
  return (await window.showWarningMessage(question, { modal: true, detail }, ...choices))?.run;
}

export async function interrupt(services: Services, subject: Subject): Promise<void> {
  const target = await targetOf(services, subject, isLive);
  if (!target) return;
  const { task } = target;
  const reached = await services.devam.call('run.interrupt', { task: task.number, run: liveRun(target) });
  flash(
    reached > 0 ? l10n.t('Interrupted {0}.', taskName(task)) : l10n.t('{0} is not working.', taskName(task)),
  );
}

export async function stop(services: Services, subject: Subject): Promise<void> {
  const target = await targetOf(services, subject, isLive);
  if (!target) return;
  const name = taskName(target.task);
  const reached = await stopRuns(services, target.task.number, liveRun(target));
  flash(reached > 0 ? l10n.t('Stopped {0}.', name) : l10n.t('{0} is not running.', name));
}

export async function stopAll(services: Services): Promise<void> {
  const { live } = await services.devam.call('overview', {});
  const busy = live.filter(({ runs }) => runs.some(isAtWork));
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

/** The run that was named, or the live one that is shown. With neither, every run of the task is meant. */
function liveRun({ run, shown }: Target): number | undefined {
  return (run ?? (shown?.launch ? shown : undefined))?.number;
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
  services.tree.reveal(task.number);
}
