import { byPath } from '../../changes/file-names';
import type { Conflict } from '../../changes/replay';
import { previewRevert as preview, revert as revertFiles, type RevertRequest } from '../../changes/revert';
import { DevamError } from '../../model/errors';
import type { Revert } from '../../model/revert';
import type { Run } from '../../model/run';
import { oneLine } from '../../model/text';
import { checkpointRunningTurns } from '../changes/running-turns';
import { changesAnything, runsIn, standingApplies, standingSteps } from '../changes/steps';
import { ownEnvironment } from '../core/environments';
import { changePhrases } from '../core/phrases/change-phrases';
import type { TaskContext } from '../core/projects';
import { authorOf, runNamed } from '../core/run-state';
import type { Operation } from '../core/work';
import { progressFor, recordedRewrite, requireNoRunningTurn, withTaskFiles } from './recorded-rewrite';
import { directoryToRevert, selectChanges } from './select-changes';

export const revert: Operation<'revert'> = (work, { id, task, run: number, ...part }, connection) =>
  withTaskFiles(work, task, async (context) => {
    const say = changePhrases[connection.caller.language];
    const { store } = context.project;
    const repeated = store.get('revert', id);
    if (repeated) return rewriteResult(repeated, say.reverted);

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
    const done = record && rewriteResult(record, say.reverted);
    const stillApplied = standingApplies(context, runsIn(context, run)).length > 0;
    const next = directoryToRevert(context, run, part, directory);
    const earlier = runsIn(context, run).findLast(
      (other) => other.id !== run.id && changesAnything(standingSteps(context, [other])),
    );
    const sentences = [
      done?.summary ?? (left.length > 0 ? say.revertedNothing : say.nothingToRevert),
      ...(left.length > 0 ? [say.left(left)] : []),
      ...(earlier && number === undefined && !part.turn && !part.path
        ? [say.otherRunStands(earlier.number)]
        : []),
      ...(stillApplied ? [say.stillApplied] : []),
      ...(next !== directory && part.turn === undefined ? [say.alsoChangedIn(next)] : []),
    ];
    return {
      paths: [],
      ...done,
      ...(left.length > 0 && { left }),
      ...(stillApplied && { stillApplied }),
      summary: sentences.join(' '),
    };
  });

export const previewRevert: Operation<'revert.preview'> = (
  work,
  { task, run: number, ...part },
  { caller },
) =>
  withTaskFiles(work, task, async (context) => {
    const say = changePhrases[caller.language];
    const run = runToRevert(context, number);
    const directory = directoryToRevert(context, run, part);
    requireNoRunningTurn(context.project, directory);
    await checkpointRunningTurns(work, context, [run]);
    const { shared, ...request } = selectChanges(context, run, directory, part);
    const { differences, conflicts } = await preview({ ...request, contents: context.project.contents });
    return {
      directory,
      paths: differences.map(({ path }) => path).sort(),
      left: [...shared].map(([path, mark]) => ({ path, because: say.shared[mark] })).sort(byPath),
      conflicts: conflicts.map(({ path, because }) => ({ path, because })),
    };
  });

export const undoRevert: Operation<'revert.undo'> = (work, { task, revert: id }, connection) =>
  withTaskFiles(work, task, async (context) => {
    const { store } = context.project;
    const all = store.find('revert', { taskId: context.task.id });
    const record = all.findLast((each) => (id === undefined ? each.undoneAt === undefined : each.id === id));
    const run = record && store.get('run', record.runId);
    if (!run) throw new DevamError('not-found', `Task #${task} has no revert to undo.`);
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
    return rewriteResult(record, changePhrases[connection.caller.language].putBack);
  });

export function rewriteResult({ id, files }: Revert, did: (files: number) => string) {
  return {
    revert: id,
    paths: files.map(({ path }) => path),
    summary: did(files.length),
  };
}

function runToRevert(context: TaskContext, number: number | undefined): Run {
  const run = runNamed(context, number);
  if (run.role === 'work') return run;
  const cause = `Run ${run.number} of #${context.task.number} is a review, and changed nothing.`;
  throw new DevamError(
    'bad-input',
    `${cause} To take back the work that it read, revert run ${authorOf(context, run).number}.`,
  );
}

async function takeBack(
  { project }: TaskContext,
  request: Omit<RevertRequest, 'contents' | 'environment'>,
): Promise<void> {
  const outcome = await revertFiles({
    ...request,
    contents: project.contents,
    environment: ownEnvironment(),
  });
  if ('conflicts' in outcome) throw conflictError(outcome.conflicts);
}

function conflictError(conflicts: Conflict[]): DevamError {
  const places = conflicts
    .slice(0, 5)
    .map(({ path, line, because }) => `${oneLine(path)}${line ? `:${line}` : ''} ${because}`);
  if (conflicts.length > places.length) places.push(`and ${conflicts.length - places.length} more`);
  return new DevamError(
    'conflict',
    `Nothing was changed: ${places.join('; ')}. Revert the other files one by one, or edit these by hand.`,
  );
}
