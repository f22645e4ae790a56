import { window } from 'vscode';
import type { Tidying } from '../../contract/operations/tidy';
import type { TaskSummary } from '../../contract/summaries';
import { newId } from '../../platform/ids';
import type { Services } from '../services';
import { age, inert, inertLine, t, taskName } from '../ui/labels';
import { answered, nothingToDo, toast } from '../ui/notifications';
import { pick, pickRun } from '../ui/rows';
import { attemptsOf, workRun, type Subject, type Target } from '../ui/subject';
import { pickTask, targetOf } from './target';

export async function moveRun(services: Services, subject: Subject): Promise<void> {
  const target = await targetOf(services, subject, ({ runs }) => runs.length > 0);
  const { task } = target;
  const run = await chooseRun(target);
  const to = await pickOtherTask(services, task, t`Move Run ${run} of ${taskName(task, 40)} To`);
  offerUndo(services, await services.devam.call('tidy.move', { id: newId(), task: task.number, run, to }));
}

export async function splitTask(services: Services, subject: Subject): Promise<void> {
  const target = await targetOf(services, subject, ({ runs }) => runs.some(({ turnCount }) => turnCount > 0));
  const { task } = target;
  const run = await chooseRun(target);
  const turn = subject.turn ?? (await pickTurn(services, task, run));
  offerUndo(services, await services.devam.call('tidy.split', { id: newId(), task: task.number, run, turn }));
}

export async function mergeTasks(services: Services, subject: Subject): Promise<void> {
  const { task } = await targetOf(services, subject);
  const into = await pickOtherTask(services, task, t`Merge ${taskName(task, 40)} Into`);
  offerUndo(services, await services.devam.call('tidy.merge', { id: newId(), task: task.number, into }));
}

export async function undoTidying(services: Services, { task }: Subject): Promise<void> {
  const rows = (await services.devam.call('tidy.list', { task })).map((done) => ({
    done,
    label: inertLine(done.summary, 200),
    description: age(done.at),
  }));
  if (rows.length === 0) nothingToDo(t`There is no move, split or merge to undo.`);
  await undo(services, (await pick(rows, { title: t`Undo a Move, Split or Merge` })).done);
}

function offerUndo(services: Services, done: Tidying): void {
  services.tree.reveal(done.task);
  answered(window.showInformationMessage(inert(done.summary), t`Undo`))
    .then(() => undo(services, done))
    .catch(services.errors.show);
}

async function undo({ devam, tree }: Services, { id, from }: Tidying): Promise<void> {
  toast('info', (await devam.call('tidy.undo', { id })).summary);
  tree.reveal(from);
}

/** A review goes where the run that it reviews goes, so it is not offered. */
async function chooseRun(target: Target): Promise<number> {
  const attempts = attemptsOf(target.task);
  if (attempts.length === 0) nothingToDo(t`#${target.task.number} has no run.`);
  const named = target.run && workRun(target);
  return (named ?? (await pickRun(attempts, t`Which Run of ${taskName(target.task, 40)}?`))).number;
}

async function pickTurn({ devam }: Services, task: TaskSummary, run: number): Promise<number> {
  const { runs } = await devam.call('task.show', { task: task.number });
  const leavesSomething = runs.some(({ number, role }) => number !== run && role !== 'review');
  const rows = (runs.find(({ number }) => number === run)?.turns ?? [])
    .filter(({ number }) => number > 1 || leavesSomething)
    .map(({ number, messages, startedAt }) => ({
      turn: number,
      label: t`Turn ${number}: ${inertLine(messages[0]?.text ?? '…')}`,
      description: age(startedAt),
    }));
  if (rows.length === 0) nothingToDo(t`#${task.number} has too few turns to split.`);
  return (await pick(rows, { title: t`Split ${taskName(task, 40)}: The New Task’s First Turn` })).turn;
}

async function pickOtherTask(services: Services, { number, project }: TaskSummary, title: string) {
  const none = t`${project.name} has no other task.`;
  const fits = (other: TaskSummary) => other.number !== number;
  return (await pickTask(services, { fits, project: project.id, title, none })).number;
}
