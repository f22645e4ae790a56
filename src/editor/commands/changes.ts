import fs from 'node:fs';
import path from 'node:path';
import { commands, Uri } from 'vscode';
import type { Scope } from '../../contract/diff';
import { DevamError } from '../../model/errors';
import { isInside, realPath } from '../../platform/paths';
import { openDiff, openFileDiff } from '../documents/diff-tabs';
import type { Services } from '../services';
import { t } from '../ui/labels';
import { pick, pickRun, turnRows } from '../ui/rows';
import { attemptsOf, currentRun, workRun, type Subject } from '../ui/subject';
import { targetOf } from './target';

/** The task's changes, or those of the run, the turn or the file that was named. */
export async function showChanges(services: Services, subject: Subject): Promise<void> {
  const target = await targetOf(services, subject);
  const { turn, path } = subject;
  const run = workRun(target);
  // A rival's terminal or diff stands for that rival, whose edits are not the task's.
  const ofRun = target.run?.role === 'work' || run?.directory !== currentRun(target.task)?.directory;
  const scope: Scope = turn
    ? { of: 'turn', run: run?.number, turn }
    : ofRun
      ? { of: 'run', run: run?.number }
      : { of: 'task' };
  await showScope(services, target.task.number, scope, path);
}

export async function showTaskChanges(services: Services, subject: Subject): Promise<void> {
  const target = await targetOf(services, subject);
  await showScope(services, target.task.number, { of: 'task' });
}

export async function showNewChanges(services: Services, subject: Subject): Promise<void> {
  const target = await targetOf(services, subject);
  await showScope(services, target.task.number, { of: 'unseen' });
}

export async function showTurnChanges(services: Services, subject: Subject): Promise<void> {
  const target = await targetOf(services, subject);
  const task = target.task.number;
  const only = target.run && workRun(target)?.number;
  const { runs } = await services.devam.call('task.show', { task });
  const rows = runs
    .filter(({ number }) => number === (only ?? number))
    .toReversed()
    .flatMap(turnRows);
  if (rows.length === 0) throw new DevamError('not-found', t`No turn of #${task} has changed a file.`);
  const row = await pick(rows, { placeHolder: t`Which turn?`, matchOnDetail: true });
  await showScope(services, task, { of: 'turn', run: row.run, turn: row.turn });
}

export async function compareAttempts(services: Services, subject: Subject): Promise<void> {
  const target = await targetOf(services, subject, (task) => attemptsOf(task).length > 1);
  const task = target.task.number;
  const run = workRun(target)?.number;
  const others = attemptsOf(target.task).filter(({ number }) => number !== run);
  if (!run || others.length === 0) {
    throw new DevamError('not-found', t`#${task} has no second attempt to compare with.`);
  }
  const against = await pickRun(others, t`Compare run ${run} with which attempt?`);
  await showScope(services, task, { of: 'attempts', run, against: against.number });
}

/** Opens a diff, or one file of it. Only the whole diff counts as seen. `path` is looked up in it, never opened. */
export async function showScope(
  { devam, windowState }: Services,
  task: number,
  scope: Scope,
  path?: string,
): Promise<void> {
  const diff = await devam.call('changes.list', { task, scope, look: path === undefined });
  if (path === undefined) return openDiff(diff, windowState);
  const file = diff.files.find((each) => each.path === path);
  if (!file) throw new DevamError('not-found', t`${path} is not among the changes of ${diff.title}.`);
  await openFileDiff(diff, file);
}

/** A changed file as it is on the disk now. */
export async function openFile(services: Services, subject: Subject): Promise<void> {
  const target = await targetOf(services, subject);
  const run = workRun(target);
  if (run && subject.path) await openInside([run.directory, ...(target.task.addDirs ?? [])], subject.path);
}

/** A relative name is in the first directory. Refuses whatever leads out of them all, by its name or through a link. */
export async function openInside([directory, ...others]: [string, ...string[]], name: string): Promise<void> {
  const file = path.resolve(directory, name);
  if (!fs.existsSync(file)) throw new DevamError('not-found', t`${name} is no longer in ${directory}.`);
  if (![directory, ...others].some((each) => isInside(realPath(each), realPath(file))))
    throw new DevamError('refused', t`${name} leads out of ${directory}, so it was not opened.`);
  await commands.executeCommand('vscode.open', Uri.file(file));
}
