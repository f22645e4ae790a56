import type { Difference } from '../../changes/describe';
import { byPath, parentOf } from '../../changes/names';
import type { Conflict } from '../../changes/replay';
import { previewRevert as preview, revert as revertFiles, type RevertRequest } from '../../changes/revert';
import { DevamError } from '../../model/errors';
import { groupBy } from '../../model/group-by';
import type { Revert } from '../../model/revert';
import type { Run } from '../../model/run';
import { oneLine } from '../../model/text';
import { readNow } from '../diffs/read-now';
import {
  changesAnything,
  isAt,
  notesOn,
  runsIn,
  standingApplies,
  standingSteps,
  type Step,
} from '../diffs/steps';
import { changePhrases } from '../phrases/change-phrases';
import { ownEnvironment } from '../projects/environments';
import type { Held } from '../projects/open-project';
import { authorOf, runNamed, runsOf } from '../reading/runs-of';
import type { Operation } from '../work';
import { progressFor, recordedRewrite, requireQuiet, withFiles } from './rewriting';
import { sharedPaths } from './shared-paths';

/** With neither, the whole run. `path` is a file or a folder. */
interface Part {
  turn?: number;
  path?: string;
}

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
    const sentences = [
      done?.summary ?? (left.length > 0 ? say.revertedNothing : say.nothingToRevert),
      ...(left.length > 0 ? [say.left(left)] : []),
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

function stepsOf(held: Held, run: Run, turn: number | undefined): Step[] {
  return standingSteps(held, [run]).filter((step) => turn === undefined || step.turn === turn);
}

/** One revert rewrites one directory. Of an agent that has moved, that is the latest in which some of the part stands. */
function directoryToRevert(
  held: Held,
  run: Run,
  { turn, path = '' }: Part,
  otherwise = run.directory,
): string {
  const byDirectory = groupBy(stepsOf(held, run, turn), ({ directory = run.directory }) => directory);
  const ofPart = (step: Step) => ({ ...step, files: step.files.filter((file) => isAt(path, file.path)) });
  return [...byDirectory].findLast(([, steps]) => changesAnything(steps.map(ofPart)))?.[0] ?? otherwise;
}

/** The changes to take back, and the shared files that are left. */
function selectChanges(held: Held, run: Run, directory: string, { turn, path }: Part) {
  const steps = stepsOf(held, run, turn).filter((step) => (step.directory ?? run.directory) === directory);
  const changes = changesToRevert(held, run, steps, { turn, path });
  const names = new Set(changes.map((file) => file.path));
  // A file that is asked for by name is taken back whoever else had a hand in it.
  const isNamed = changes.some(
    (file) => path !== undefined && isAt(path, file.path) && !isAt(path, parentOf(file.path)),
  );
  const marked = sharedPaths(held, isNamed ? [] : steps, ['person', 'overlap', 'git', 'unattended']);
  const shared = new Map([...marked].filter(([name]) => names.has(name)));
  const lastChange = steps.findLast((step) => step.turn !== undefined)?.startedAt ?? 0;
  const keep = standingApplies(held, runsOf(held))
    .filter(({ appliedTo, createdAt }) => appliedTo === directory && createdAt >= lastChange)
    .flatMap(({ brought = [] }) => brought);
  return { directory, files: changes.filter((file) => !shared.has(file.path)), keep, shared };
}

/** Each turn's files on their own, oldest first, so that what others did between the turns is spared. */
function changesToRevert(held: Held, run: Run, steps: Step[], { turn, path }: Part): Difference[] {
  const what = `${turn === undefined ? '' : `turn ${turn} of `}run ${run.number} of #${held.task.number}`;
  if (turn !== undefined && steps.length === 0) throw new DevamError('not-found', `There is no ${what}.`);
  const files = steps.flatMap((step) => step.files);
  const [missing] = notesOn(steps);
  if (files.length === 0 && missing) throw new DevamError('not-found', `Nothing can be reverted. ${missing}`);
  if (path === undefined) return files;

  const formerNames = new Set<string>();
  const chosen = files
    .toReversed()
    .filter(
      (file) =>
        ((path && isAt(path, file.path)) || formerNames.has(file.path)) &&
        formerNames.add(file.renamedFrom ?? file.path),
    );
  if (chosen.length === 0)
    throw new DevamError('not-found', `${oneLine(path)} is not among the changes of ${what}.`);
  return chosen.reverse();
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
