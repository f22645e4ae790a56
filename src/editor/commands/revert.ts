import path from 'node:path';
import { l10n, QuickPickItemKind, ThemeIcon, window, workspace, type QuickPickItem } from 'vscode';
import type { OutputOf } from '../../contract/devam';
import type { RunRecord } from '../../contract/task-record';
import { DevamError } from '../../model/errors';
import { dotted } from '../../model/text';
import { newId } from '../../platform/ids';
import { isInside } from '../../platform/inside';
import { requireTrust } from '../connection/workspace';
import type { Services } from '../services';
import { fileCount, firstFew, inertLine, lineCounts, runName, taskName } from '../ui/labels';
import { confirm, flash, toast } from '../ui/notifications';
import { turnRows } from '../ui/rows';
import { action, workRun, type Subject } from '../ui/subject';
import { targetOf } from './target';

/** With neither, the whole run. */
type Part = Pick<Subject, 'turn' | 'path'>;

/** Asks which part of a run, unless a file or a turn was meant. */
export async function revert(services: Services, subject: Subject): Promise<void> {
  const { turn, path } = subject;
  await revertPart(services, subject, turn || path ? { turn, path } : undefined);
}

export async function revertPart(
  services: Services,
  subject: Subject,
  meant: Part | undefined,
): Promise<void> {
  const { devam } = services;
  requireTrust();
  const target = await targetOf(services, subject);
  if (!target) return;
  const task = target.task.number;
  const meantRun = workRun({ ...target, run: target.run ?? target.shown });
  const run = (await devam.call('task.show', { task })).runs.find(
    ({ number }) => number === meantRun?.number,
  );
  if (!run)
    throw new DevamError('not-found', l10n.t('#{0} has no run, so there is nothing to revert.', task));
  const part = meant ?? (await pickPart(run));
  if (!part) return;

  const { turn, path } = part;
  const paths = path ? [path] : pathsOf(run, turn);
  const detail = [
    dotted(taskName(target.task, 60), runName(run), fileCount(paths.length)),
    '',
    ...firstFew(paths, 12),
    '',
    l10n.t('Later edits by you or another run stay. You can undo this.'),
  ];
  if (!(await confirm(questionAbout(run, part), detail.join('\n'), l10n.t('Revert')))) return;
  if (!(await saveFirst(run.directory, paths))) return;
  showRewritten(task, await devam.call('revert', { id: newId(), task, run: run.number, turn, path }));
}

/** Undoes the revert or the apply that was meant, else the task's latest. */
export async function undoRevert(services: Services, subject: Subject): Promise<void> {
  const { devam } = services;
  requireTrust();
  const task = (await targetOf(services, subject))?.task;
  if (!task) return;
  const { reverts } = await devam.call('task.show', { task: task.number });
  const done = reverts.findLast(({ id, undoneAt }) => (subject.revert ? id === subject.revert : !undoneAt));
  const directory = done?.appliedTo ?? task.runs.find(({ number }) => number === done?.run)?.directory;
  if (directory && !(await saveFirst(directory, done?.paths))) return;
  flash((await devam.call('revert.undo', { task: task.number, revert: done?.id })).summary);
}

export function showRewritten(
  task: number,
  { revert, summary }: OutputOf<'revert'>,
  level: 'info' | 'warning' = 'info',
): void {
  toast(level, summary, ...(revert ? [action(l10n.t('Undo'), 'devam.undoRevert', { task, revert })] : []));
}

function questionAbout(run: RunRecord, { turn, path }: Part): string {
  if (path && turn) return l10n.t('Revert what turn {0} did to {1}?', turn, inertLine(path));
  if (path) return l10n.t('Revert what run {0} did to {1}?', run.number, inertLine(path));
  return turn
    ? l10n.t('Revert turn {0} of run {1}?', turn, run.number)
    : l10n.t('Revert all of run {0}?', run.number);
}

function pathsOf({ turns }: RunRecord, turn?: number): string[] {
  const files = turns.filter(({ number }) => number === (turn ?? number)).flatMap(({ files }) => files);
  return [...new Set(files.map(({ path }) => path))];
}

async function pickPart(run: RunRecord): Promise<Part | undefined> {
  const separator = (label: string) => ({ label, kind: QuickPickItemKind.Separator });
  const rows: (QuickPickItem & Part)[] = [
    {
      label: l10n.t('The whole run'),
      iconPath: new ThemeIcon('discard'),
      description: dotted(runName(run), lineCounts(run)),
    },
    separator(l10n.t('one turn')),
    ...turnRows(run),
    separator(l10n.t('one file')),
    ...pathsOf(run).map((path) => ({ path, label: inertLine(path, 200), iconPath: new ThemeIcon('file') })),
  ];
  return window.showQuickPick(rows, { placeHolder: l10n.t('What should be taken back?') });
}

/**
 * Offers to save the editors of `paths`, or of all of `directory`, before Devam rewrites them. Saved edits are merged;
 * an unsaved editor would later write over the result. False, when the person cancels.
 */
export async function saveFirst(directory: string, paths?: string[]): Promise<boolean> {
  const isMeant = (file: string) =>
    paths?.some((each) => path.relative(path.join(directory, each), file) === '') ??
    isInside(directory, file);
  const unsaved = workspace.textDocuments.filter(
    ({ isDirty, uri }) => isDirty && uri.scheme === 'file' && isMeant(uri.fsPath),
  );
  if (unsaved.length === 0) return true;
  const names = unsaved.map(({ uri }) => inertLine(path.relative(directory, uri.fsPath))).join('\n');
  if (!(await confirm(l10n.t('Save your edits to these files first?'), names, l10n.t('Save and Continue'))))
    return false;
  // `save` also answers false when auto-save came first.
  await Promise.all(unsaved.map(async (document) => document.save()));
  if (!unsaved.some(({ isDirty }) => isDirty)) return true;
  throw new DevamError(
    'conflict',
    l10n.t('Your edits could not be saved, so nothing was changed. Save them and try again.'),
  );
}
