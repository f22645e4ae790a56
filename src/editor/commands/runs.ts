import { window, workspace } from 'vscode';
import type { TaskSummary } from '../../contract/summaries';
import { isAtWork } from '../../model/session';
import { requireTrust } from '../connection/workspace';
import type { Services } from '../services';
import { t, taskName } from '../ui/labels';
import { confirm, flash, toast } from '../ui/notifications';
import { action, currentRun, type Subject, type Target } from '../ui/subject';
import { reportStop, showUnsent } from './messages';
import { requestOrTakeBack, revealRun, showSent } from './request';
import { targetOf } from './target';
import { openTask } from './tasks';

const isLive = (task: TaskSummary): boolean => task.runs.some(({ launch }) => launch);

/** A run's conversation, or its terminal if it is live, else its task's page. It never starts an agent. */
export async function showRun(services: Services, subject: Subject): Promise<void> {
  const target = await targetOf(services, subject);
  const run = target.run ?? target.shown ?? currentRun(target.task);
  const task = target.task.number;
  if (!run || !(run.conversation ?? (run.launch && workspace.isTrusted)))
    return openTask(services, { task, run: target.run?.number });
  await revealRun(services, { task, run: run.number });
  await services.devam.call('task.seen', { task, run: run.number });
}

/** Gets back to a run's conversation without sending a message. */
export async function resume(services: Services, subject: Subject): Promise<void> {
  const target = await targetOf(services, subject);
  const run = { task: target.task.number, run: (target.run ?? target.shown)?.number };
  const sent = await requestOrTakeBack(services, (id, takeBack) =>
    services.devam.call('run.continue', { id, ...run, takeBack }),
  );
  showSent(services, sent);
}

/** Opens the agent's own way to log in. Devam sees nothing of what is typed there. */
export async function logIn(services: Services, subject: Subject): Promise<void> {
  requireTrust();
  const target = await targetOf(services, subject, ({ runs }) => runs.some((run) => run.logIn));
  const run = target.run ?? target.task.runs.findLast((each) => each.logIn);
  if (!run) return;
  const address = { task: target.task.number, run: run.number };
  const { name, file, args, directory } = await services.devam.call('agent.logIn', address);
  const terminal = window.createTerminal({
    name,
    shellPath: file,
    shellArgs: args,
    cwd: directory,
    isTransient: true,
  });
  terminal.show();
  const closing = window.onDidCloseTerminal((closed) => {
    if (closed !== terminal) return;
    closing.dispose();
    const question = t`Logged in to ${run.agentName}? Then ${taskName(target.task, 50)} can go on.`;
    toast('info', question, action(t`Continue`, 'devam.resume', address));
  });
}

export async function interrupt(services: Services, subject: Subject): Promise<void> {
  const target = await targetOf(services, subject, isLive);
  const { task } = target;
  const reached = await services.devam.call('run.interrupt', { task: task.number, run: liveRun(target) });
  const name = taskName(task);
  await reportStop(services, task.number, reached > 0 ? t`Interrupted ${name}.` : t`${name} is not working.`);
}

export async function stop(services: Services, subject: Subject): Promise<void> {
  const target = await targetOf(services, subject, isLive);
  const name = taskName(target.task);
  const reached = await stopRuns(services, target.task.number, liveRun(target));
  await reportStop(
    services,
    target.task.number,
    reached > 0 ? t`Stopped ${name}.` : t`${name} is not running.`,
  );
}

export async function stopAll(services: Services): Promise<void> {
  const { live } = await services.devam.call('overview', {});
  const busy = live.filter(({ runs }) => runs.some(isAtWork));
  const detail = busy.map((task) => taskName(task)).join('\n');
  if (busy.length > 0) await confirm(t`Stop agents that are still working?`, detail, t`Stop All`);
  await Promise.all(live.map(({ number }) => stopRuns(services, number, undefined)));
  flash(t`No agent is running now.`);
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
    flash(t`Nothing needs you.`);
    return;
  }
  services.tree.reveal(task.number);
  const show = task.need?.kind === 'held' ? showUnsent : showRun;
  await show(services, { task: task.number, run: task.need?.run });
}
