import { window, type QuickPickItem } from 'vscode';
import type { Tidying } from '../../contract/operations/tidy';
import type { TaskSummary } from '../../contract/summaries';
import { newId } from '../../platform/ids';
import type { Services } from '../services';
import { age, inert, inertLine, t, taskName } from '../ui/labels';
import { toast } from '../ui/notifications';
import { pickRun } from '../ui/rows';
import { attemptsOf, workRun, type Subject, type Target } from '../ui/subject';
import { pickTask, targetOf } from './target';

export async function moveRun(services: Services, subject: Subject): Promise<void> {
  const target = await targetOf(services, subject, ({ runs }) => runs.length > 0);
  const run = target && (await chooseRun(target));
  if (!target || !run) return;
  const title = t`Move Run ${run} of ${taskName(target.task, 40)} To`;
  const to = await pickOtherTask(services, target.task, title);
  if (!to) return;
  offerUndo(
    services,
    await services.devam.call('tidy.move', { id: newId(), task: target.task.number, run, to }),
  );
}

export async function splitTask(services: Services, subject: Subject): Promise<void> {
  const target = await targetOf(services, subject, ({ runs }) => runs.some(({ turnCount }) => turnCount > 0));
  const run = target && (await chooseRun(target));
  if (!target || !run) return;
  const turn = subject.turn ?? (await pickTurn(services, target.task, run));
  if (!turn) return;
  offerUndo(
    services,
    await services.devam.call('tidy.split', { id: newId(), task: target.task.number, run, turn }),
  );
}

export async function mergeTasks(services: Services, subject: Subject): Promise<void> {
  const task = (await targetOf(services, subject))?.task;
  const into = task && (await pickOtherTask(services, task, t`Merge ${taskName(task, 40)} Into`));
  if (!task || !into) return;
  offerUndo(services, await services.devam.call('tidy.merge', { id: newId(), task: task.number, into }));
}

export async function undoTidying(services: Services, { task }: Subject): Promise<void> {
  const done = await services.devam.call('tidy.list', { task });
  const rows = done.map((value) => ({
    value,
    label: inertLine(value.summary, 200),
    description: age(value.at),
  }));
  const chosen = await pick(
    rows,
    t`Undo a Move, Split or Merge`,
    t`There is no move, split or merge to undo.`,
  );
  if (chosen) await undo(services, chosen);
}

function offerUndo(services: Services, done: Tidying): void {
  services.tree.reveal(done.task);
  window
    .showInformationMessage(inert(done.summary), t`Undo`)
    .then((chosen) => (chosen ? undo(services, done) : undefined))
    .then(undefined, (error: unknown) => services.errors.show(error));
}

async function undo({ devam, tree }: Services, { id, from }: Tidying): Promise<void> {
  toast('info', (await devam.call('tidy.undo', { id })).summary);
  tree.reveal(from);
}

/** A review goes where the run that it reviews goes, so it is not offered. */
async function chooseRun(target: Target): Promise<number | undefined> {
  if (target.run) return workRun(target)?.number;
  const attempts = attemptsOf(target.task);
  if (attempts.length === 0) toast('info', t`#${target.task.number} has no run.`);
  return (await pickRun(attempts, t`Which Run of ${taskName(target.task, 40)}?`))?.number;
}

async function pickTurn({ devam }: Services, task: TaskSummary, run: number): Promise<number | undefined> {
  const { runs } = await devam.call('task.show', { task: task.number });
  const leavesSomething = runs.some(({ number, role }) => number !== run && role !== 'review');
  const rows = (runs.find(({ number }) => number === run)?.turns ?? [])
    .filter(({ number }) => number > 1 || leavesSomething)
    .map(({ number, messages, startedAt }) => ({
      value: number,
      label: t`Turn ${number}: ${inertLine(messages[0]?.text ?? '…')}`,
      description: age(startedAt),
    }));
  return pick(
    rows,
    t`Split ${taskName(task, 40)}: The New Task’s First Turn`,
    t`#${task.number} has too few turns to split.`,
  );
}

async function pickOtherTask(services: Services, { number, project }: TaskSummary, title: string) {
  const none = t`${project.name} has no other task.`;
  const fits = (other: TaskSummary) => other.number !== number;
  return (await pickTask(services, { fits, project: project.id, title, none }))?.number;
}

async function pick<T>(
  rows: (QuickPickItem & { value: T })[],
  title: string,
  none: string,
): Promise<T | undefined> {
  if (rows.length > 0) return (await window.showQuickPick(rows, { title }))?.value;
  toast('info', none);
  return undefined;
}
