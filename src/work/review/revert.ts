import { byPath } from '../../changes/file-names';
import { describeConflicts } from '../../changes/replay';
import { previewRevert as preview, revert as revertFiles, type RevertRequest } from '../../changes/revert';
import { counted, joined, msg } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import type { Revert } from '../../model/revert';
import type { Run } from '../../model/run';
import { checkpointRunningTurns } from '../changes/running-turns';
import { changesAnything, runsIn, somePaths, standingApplies, standingSteps } from '../changes/steps';
import { ownEnvironment } from '../core/environments';
import type { TaskContext } from '../core/projects';
import { authorOf, runNamed } from '../core/run-state';
import type { Operation } from '../core/work';
import { progressFor, recordedRewrite, requireNoRunningTurn, withTaskFiles } from './recorded-rewrite';
import { directoryToRevert, otherDirectoryWarning, selectChanges, whyShared } from './select-changes';

export const revert: Operation<'revert'> = (work, { id, task, run: number, ...part }, connection) =>
  withTaskFiles(work, task, async (context) => {
    const { store } = context.project;
    const repeated = store.get('revert', id);
    if (repeated) return reverted(repeated);

    const run = runToRevert(context, number);
    const directory = directoryToRevert(context, run, part);
    const left = await recordedRewrite(work, context, { id, directory }, async (begin) => {
      const { shared, ...request } = selectChanges(context, run, directory, part);
      const record = {
        id,
        taskId: context.task.id,
        runId: run.id,
        turn: part.turn,
        directory: directory === run.directory ? undefined : directory,
        createdAt: work.options.now(),
      };
      await takeBack(context, {
        ...request,
        progress: progressFor(connection, id),
        record(plan) {
          if (plan.files.length + plan.index.length > 0)
            begin({ ...record, files: plan.files, unstaged: plan.index }, plan);
        },
      });
      return [...shared.keys()];
    });

    const record = store.get('revert', id);
    const done = record && reverted(record);
    const stillApplied = standingApplies(context, runsIn(context, run)).length > 0;
    const next = directoryToRevert(context, run, part, directory);
    const earlier = runsIn(context, run).findLast(
      (other) => other.id !== run.id && changesAnything(standingSteps(context, [other])),
    );
    const isBare = number === undefined && !part.turn && !part.path;
    const summary = joined([
      done?.summary ?? (left.length > 0 ? msg`Nothing was reverted.` : msg`Nothing was left to revert.`),
      left.length > 0 &&
        msg`Left as they are, since they may also hold edits by you, a pull or another run: ${somePaths(left)}. Revert those one by one.`,
      isBare &&
        earlier &&
        msg`The changes of run ${earlier.number} are still there. Revert that run to take them back too.`,
      stillApplied &&
        msg`The checkout still has what was applied from this worktree. Apply it again to revert there too, or undo the apply.`,
      next !== directory && !part.turn && otherDirectoryWarning(next),
    ]);
    return {
      paths: [],
      ...done,
      ...(left.length > 0 && { left }),
      ...(stillApplied && { stillApplied }),
      summary,
    };
  });

export const previewRevert: Operation<'revert.preview'> = (work, { task, run: number, ...part }) =>
  withTaskFiles(work, task, async (context) => {
    const run = runToRevert(context, number);
    const directory = directoryToRevert(context, run, part);
    requireNoRunningTurn(context.project, directory);
    await checkpointRunningTurns(work, context, [run]);
    const { shared, ...request } = selectChanges(context, run, directory, part);
    const { differences, conflicts } = await preview({ ...request, contents: context.project.contents });
    return {
      directory,
      paths: differences.map(({ path }) => path).sort(),
      left: [...shared].map(([path, mark]) => ({ path, because: whyShared[mark] })).sort(byPath),
      conflicts,
    };
  });

export const undoRevert: Operation<'revert.undo'> = (work, { task, revert: id }, connection) =>
  withTaskFiles(work, task, async (context) => {
    const { store } = context.project;
    const all = store.find('revert', { taskId: context.task.id, base: null });
    const record = all.findLast((each) => (id === undefined ? each.undoneAt === undefined : each.id === id));
    const run = record && store.get('run', record.runId);
    if (!run) throw new DevamError('not-found', msg`Task #${task} has no revert to undo.`);
    if (record.undoneAt === undefined) {
      const directory = record.appliedTo ?? record.directory ?? run.directory;
      const { files, conflicted, unstaged } = record;
      await recordedRewrite(work, context, { id: record.id, directory }, (begin) =>
        takeBack(context, {
          directory,
          files,
          conflicted,
          unstaged,
          progress: progressFor(connection, record.id),
          record: (plan) => begin({ ...record, undoneAt: work.options.now() }, plan),
        }),
      );
    }
    return { ...rewritten(record), summary: msg`Put back ${counted(record.files.length, 'file')}.` };
  });

export function rewritten({ id, files }: Revert): { revert: string; paths: string[] } {
  return { revert: id, paths: files.map(({ path }) => path) };
}

function reverted(record: Revert) {
  return { ...rewritten(record), summary: msg`Reverted ${counted(record.files.length, 'file')}.` };
}

function runToRevert(context: TaskContext, number: number | undefined): Run {
  const run = runNamed(context, number);
  if (run.role === 'work') return run;
  throw new DevamError(
    'bad-input',
    msg`Run ${run.number} of #${context.task.number} is a review, and changed nothing. To take back the work that it read, revert run ${authorOf(context, run).number}.`,
  );
}

async function takeBack(
  { project, task }: TaskContext,
  request: Omit<RevertRequest, 'contents' | 'environment'>,
): Promise<void> {
  const outcome = await revertFiles({
    ...request,
    addDirs: task.addDirs,
    contents: project.contents,
    environment: ownEnvironment(),
  });
  if ('conflicts' in outcome)
    throw new DevamError(
      'conflict',
      msg`Nothing was changed: ${describeConflicts(outcome.conflicts)}. Revert the other files one by one, or edit these by hand.`,
    );
}
