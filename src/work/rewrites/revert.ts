import { byPath } from '../../changes/names';
import type { Conflict } from '../../changes/replay';
import { previewRevert as preview, revert as revertFiles, type RevertRequest } from '../../changes/revert';
import { DevamError } from '../../model/errors';
import type { Revert } from '../../model/revert';
import type { Run } from '../../model/run';
import { oneLine } from '../../model/text';
import { readNow } from '../diffs/read-now';
import { changesAnything, runsIn, standingApplies, standingSteps } from '../diffs/steps';
import { changePhrases } from '../phrases/change-phrases';
import { ownEnvironment } from '../projects/environments';
import type { Held } from '../projects/open-project';
import { authorOf, runNamed } from '../reading/runs-of';
import type { Operation } from '../work';
import { progressFor, recordedRewrite, requireQuiet, withFiles } from './rewriting';
import { directoryToRevert, selectChanges } from './select-changes';

export const revert: Operation<'revert'> = (work, { id, task, run: number, ...part }, visitor) =>
  withFiles(work, task, async (held) => {
    const say = changePhrases[visitor.caller.language];
    const { store } = held.project;
    const repeated = store.get('revert', id);
    if (repeated) return rewritten(repeated, say.reverted);

    const run = runToRevert(held, number);
    const directory = directoryToRevert(held, run, part);
    const left = await recordedRewrite(work, held, { id, directory }, async (begin) => {
      const { shared, ...request } = selectChanges(held, run, directory, part);
      const record = {
        id,
        taskId: held.task.id,
        runId: run.id,
        turn: part.turn,
        directory: directory === run.directory ? undefined : directory,
        createdAt: work.setting.now(),
      };
      await takeBack(held, {
        ...request,
        progress: progressFor(visitor, id),
        record(plan) {
          if (plan.files.length + plan.index.length > 0)
            begin({ ...record, files: plan.files, unstaged: plan.index }, plan);
        },
      });
      return [...shared.keys()];
    });

    const record = store.get('revert', id);
    const done = record && rewritten(record, say.reverted);
    const stillApplied = standingApplies(held, runsIn(held, run)).length > 0;
    const next = directoryToRevert(held, run, part, directory);
    const earlier = runsIn(held, run).findLast(
      (other) => other.id !== run.id && changesAnything(standingSteps(held, [other])),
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
  withFiles(work, task, async (held) => {
    const say = changePhrases[caller.language];
    const run = runToRevert(held, number);
    const directory = directoryToRevert(held, run, part);
    requireQuiet(held.project, directory);
    await readNow(work, held, [run]);
    const { shared, ...request } = selectChanges(held, run, directory, part);
    const { differences, conflicts } = await preview({ ...request, contents: held.project.contents });
    return {
      directory,
      paths: differences.map(({ path }) => path).sort(),
      left: [...shared].map(([path, mark]) => ({ path, because: say.shared[mark] })).sort(byPath),
      conflicts: conflicts.map(({ path, because }) => ({ path, because })),
    };
  });

export const undoRevert: Operation<'revert.undo'> = (work, { task, revert: id }, visitor) =>
  withFiles(work, task, async (held) => {
    const { store } = held.project;
    const all = store.find('revert', { taskId: held.task.id });
    const record = all.findLast((each) => (id === undefined ? each.undoneAt === undefined : each.id === id));
    const run = record && store.get('run', record.runId);
    if (!run) throw new DevamError('not-found', `Task #${task} has no revert to undo.`);
    if (record.undoneAt === undefined) {
      const directory = record.appliedTo ?? record.directory ?? run.directory;
      const { files, conflicted, unstaged } = record;
      await recordedRewrite(work, held, { id: record.id, directory }, (begin) =>
        takeBack(held, {
          directory,
          files,
          conflicted,
          unstaged,
          progress: progressFor(visitor, record.id),
          record: (plan) => begin({ ...record, undoneAt: work.setting.now() }, plan),
        }),
      );
    }
    return rewritten(record, changePhrases[visitor.caller.language].putBack);
  });

export function rewritten({ id, files }: Revert, did: (files: number) => string) {
  return {
    revert: id,
    paths: files.map(({ path }) => path),
    summary: did(files.length),
  };
}

function runToRevert(held: Held, number: number | undefined): Run {
  const run = runNamed(held, number);
  if (run.role === 'work') return run;
  const cause = `Run ${run.number} of #${held.task.number} is a review, and changed nothing.`;
  throw new DevamError(
    'bad-input',
    `${cause} To take back the work that it read, revert run ${authorOf(held, run).number}.`,
  );
}

async function takeBack(
  { project }: Held,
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
