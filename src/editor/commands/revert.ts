import path from 'node:path';
import { ThemeIcon, workspace, type Command, type QuickPickItem } from 'vscode';
import type { RunRecord } from '../../contract/task-record';
import { DevamError } from '../../model/errors';
import { dotted } from '../../model/text';
import { isInside, realPath } from '../../platform/paths';
import { requireTrust } from '../connection/workspace';
import type { Services } from '../services';
import { fileCount, firstFew, inertLine, lineCounts, runName, t, taskName } from '../ui/labels';
import { confirm, flash, toast } from '../ui/notifications';
import { pick, separator, turnRows } from '../ui/rows';
import { action, workRun, type Subject, type Target } from '../ui/subject';
import { withProgress } from './request';
import { targetOf } from './target';

/** With no turn and no path, the whole run. */
interface Part {
  run: number;
  turn?: number;
  path?: string;
}

/** A dialog does not scroll on every system. */
const namesInDialog = 12;

/** Asks which part of the task, unless a file, a turn or a `whole` run was named. */
export async function revert(services: Services, subject: Subject): Promise<void> {
  const { devam } = services;
  requireTrust();
  const target = await targetOf(services, subject);
  const task = target.task.number;
  const run = workRun(target)?.number;
  if (!run) throw new DevamError('not-found', t`#${task} has no run, so there is nothing to revert.`);
  const { turn, path, whole } = subject;
  const part = turn || path || whole ? { run, turn, path } : await pickPart(services, target);

  const { directory, paths, left, conflicts } = await devam.call('revert.preview', { task, ...part });
  const reasons = (files: typeof left) =>
    firstFew(
      files.map((file) => `${file.path} ${file.because}`),
      namesInDialog / 2,
      200,
    );
  if (conflicts.length > 0) {
    throw new DevamError('conflict', t`Nothing was reverted: ${reasons(conflicts).join('; ')}`);
  }
  const detail = [
    [dotted(taskName(target.task, 60), fileCount(paths.length)), ...firstFew(paths, namesInDialog)],
    left.length > 0 ? [t`Left as they are:`, ...reasons(left)] : [],
    [t`Later edits by you or another run stay. You can undo this.`],
  ].flatMap((lines) => (lines.length > 0 ? [lines.join('\n')] : []));
  // With nothing to change there is nothing to agree to, and the answer says why.
  if (paths.length > 0) await confirm(questionAbout(part), detail.join('\n\n'), t`Revert`);
  await saveFirst(directory, paths);
  const reverted = await withProgress(services, (id) => devam.call('revert', { id, task, ...part }));
  toast('info', reverted.summary, ...undoOffer(task, reverted));
}

/** Undoes the revert or the apply that was meant, else the task's latest. */
export async function undoRevert(services: Services, subject: Subject): Promise<void> {
  const { devam } = services;
  requireTrust();
  const { task } = await targetOf(services, subject);
  const { reverts } = await devam.call('task.show', { task: task.number, turns: { limit: 0 } });
  const done = reverts.findLast(({ id, undoneAt }) => (subject.revert ? id === subject.revert : !undoneAt));
  const directory = done?.appliedTo ?? task.runs.find(({ number }) => number === done?.run)?.directory;
  if (directory) await saveFirst(directory, done?.paths);
  flash((await devam.call('revert.undo', { task: task.number, revert: done?.id })).summary);
}

export function undoOffer(task: number, { revert }: { revert?: string }): Command[] {
  return revert ? [action(t`Undo`, 'devam.undoRevert', { task, revert })] : [];
}

/** Buttons for the attempts that lost, and whose edits are still in the checkout. */
export function revertOffers(task: number, losers: { run: number }[]): Command[] {
  return losers.map(({ run }) => action(t`Revert Run ${run}`, 'devam.revert', { task, run, whole: true }));
}

function questionAbout({ run, turn, path }: Part): string {
  if (path && turn) return t`Revert what turn ${turn} did to ${inertLine(path)}?`;
  if (path) return t`Revert what run ${run} did to ${inertLine(path)}?`;
  return turn ? t`Revert turn ${turn} of run ${run}?` : t`Revert all of run ${run}?`;
}

/** Offers the run that was named, or else every run that changed files in the same directory, latest first. */
async function pickPart({ devam }: Services, target: Target): Promise<Part> {
  const meant = workRun(target);
  const { runs } = await devam.call('task.show', { task: target.task.number });
  const offered = runs
    .filter(({ number, directory }) =>
      target.run ? number === meant?.number : directory === meant?.directory,
    )
    .filter(({ turns }) => turns.some(({ files }) => files.length > 0))
    .toReversed();
  if (offered.length === 0) {
    throw new DevamError('not-found', t`No turn of #${target.task.number} has changed a file.`);
  }
  const fileRows = (run: RunRecord) =>
    [...new Set(run.turns.flatMap(({ files }) => files.map(({ path }) => path)))].map((path) => ({
      run: run.number,
      path,
      label: inertLine(path, 200),
      description: offered.length > 1 ? runName(run) : undefined,
      iconPath: new ThemeIcon('file'),
    }));
  const rows: (QuickPickItem & Partial<Part>)[] = [
    ...offered.map((run) => ({
      run: run.number,
      label: t`All of run ${run.number}`,
      iconPath: new ThemeIcon('discard'),
      description: dotted(runName(run), lineCounts(run)),
    })),
    separator(t`one turn`),
    ...offered.flatMap(turnRows),
    separator(t`one file`),
    ...offered.flatMap(fileRows),
  ];
  const title = t`Revert ${taskName(target.task, 60)}`;
  const { run, turn, path } = (await pick(rows, {
    title,
    placeHolder: t`What should be taken back?`,
  })) as Part;
  return { run, turn, path };
}

/**
 * Offers to save the editors of `paths`, or of all of `directory`, before Devam rewrites them. Saved edits are merged;
 * an unsaved editor would later write over the result.
 */
export async function saveFirst(directory: string, paths?: string[]): Promise<void> {
  const isMeant = (file: string) =>
    paths?.some((each) => path.relative(path.resolve(directory, each), file) === '') ??
    isInside(directory, file);
  const unsaved = workspace.textDocuments.filter(
    ({ isDirty, uri }) => isDirty && uri.scheme === 'file' && isMeant(realPath(uri.fsPath)),
  );
  if (unsaved.length === 0) return;
  const names = unsaved
    .map(({ uri }) => inertLine(path.relative(directory, realPath(uri.fsPath))))
    .join('\n');
  await confirm(t`Save your edits to these files first?`, names, t`Save and Continue`);
  // `save` also answers false when auto-save came first.
  await Promise.all(unsaved.map(async (document) => document.save()));
  if (!unsaved.some(({ isDirty }) => isDirty)) return;
  throw new DevamError(
    'conflict',
    t`Your edits could not be saved, so nothing was changed. Save them and try again.`,
  );
}
