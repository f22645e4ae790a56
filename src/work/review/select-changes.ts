import type { Difference } from '../../changes/file-changes';
import { parentOf } from '../../changes/file-names';
import { previewRevert, type RevertRequest } from '../../changes/revert';
import { msg, type Text } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import type { Mark } from '../../model/file-change';
import { groupBy } from '../../model/group-by';
import type { Run } from '../../model/run';
import { oneLine } from '../../model/text';
import {
  changesAnything,
  isAtOrUnder,
  notesOn,
  recordedSteps,
  runsIn,
  somePaths,
  standingApplies,
  standingSteps,
  type Step,
} from '../changes/steps';
import { attemptOf } from '../changes/task-changes';
import { committable } from '../changes/task-result';
import type { TaskContext } from '../core/projects';
import { runsOf } from '../core/run-state';

/** Which part of a run to revert: all of it when both are absent. `path` is a file or a folder. */
interface Part {
  turn?: number;
  path?: string;
}

/** A revert covers one directory. If the agent has moved, that is the latest one that still has changes to revert. */
export function directoryToRevert(
  context: TaskContext,
  run: Run,
  { turn, path = '' }: Part,
  otherwise = run.directory,
): string {
  const byDirectory = groupBy(stepsOf(context, run, turn), ({ directory = run.directory }) => directory);
  const ofPart = (step: Step) => ({
    ...step,
    files: step.files.filter((file) => isAtOrUnder(path, file.path)),
  });
  return [...byDirectory].findLast(([, steps]) => changesAnything(steps.map(ofPart)))?.[0] ?? otherwise;
}

/** The changes to take back, and the shared files that are left. */
export function selectChanges(context: TaskContext, run: Run, directory: string, { turn, path }: Part) {
  const steps = stepsOf(context, run, turn).filter((step) => (step.directory ?? run.directory) === directory);
  const changes = changesToRevert(context, run, steps, { turn, path });
  const names = new Set(changes.map((file) => file.path));
  // A file that is asked for by name is reverted even if it is shared.
  const isNamed = changes.some(
    (file) => path !== undefined && isAtOrUnder(path, file.path) && !isAtOrUnder(path, parentOf(file.path)),
  );
  const marked = sharedPaths(context, isNamed ? [] : steps, ['person', 'overlap', 'git', 'unattended']);
  const shared = new Map([...marked].filter(([name]) => names.has(name)));
  const files = changes.filter((file) => !shared.has(file.path));
  return {
    directory,
    addDirs: context.task.addDirs,
    files,
    shared,
    ...appliedOver(context, steps, directory),
  };
}

/**
 * Other attempts' runs whose changes are still in the checkout, latest first, which is the order to revert them
 * in.
 */
export async function supersededRuns(
  context: TaskContext,
  run: Run,
): Promise<{ run: number; paths: string[] }[]> {
  const { directory } = context.task;
  const chosen = new Set(attemptOf(context, run).runs.map(({ id }) => id));
  const superseded = [];
  for (const other of runsIn(context, context.task)
    .filter(({ id }) => !chosen.has(id))
    .reverse()) {
    const steps = standingSteps(context, [other]).filter((step) => step.directory === undefined);
    const { differences, conflicts } = await previewRevert({
      directory,
      files: committable(steps),
      contents: context.project.contents,
      ...appliedOver(context, steps, directory),
    });
    const paths = [...new Set([...differences, ...conflicts].map(({ path }) => path))].sort();
    if (paths.length > 0) superseded.push({ run: other.number, paths });
  }
  return superseded;
}

export function supersededWarning({ run, paths }: { run: number; paths: string[] }): Text {
  return msg`Run ${run} is another attempt, and the checkout still has its changes to ${somePaths(paths)}. Revert run ${run} to remove them.`;
}

/** For a revert or a Finish that covers only one of the directories that an agent worked in. */
export function otherDirectoryWarning(directory: string): Text {
  return msg`The agent also changed files in ${directory}, and those were left as they are.`;
}

/** Why a file is shared. Each completes a sentence that begins with its path. */
export const whyShared = {
  person: msg`may hold an edit that you made during a turn`,
  overlap: msg`was changed while another run worked here`,
  unattended: msg`may hold edits made after its session was lost`,
  git: msg`was also changed by a pull, a merge or a switch of branch`,
};

/**
 * The shared files: those in which the agent's edits cannot be told from someone else's, each with the mark that
 * says why.
 */
export function sharedPaths<Some extends Mark>(
  context: TaskContext,
  steps: Step[],
  marks: Some[],
): Map<string, Some> {
  const own = new Set(steps.map(({ runId }) => runId));
  const shared = new Map<string, Some>();
  for (const step of steps) {
    for (const file of step.files) {
      const mark = marks.find(
        (each) =>
          file.marks.includes(each) && (each !== 'overlap' || isClaimed(context, file.path, step, own)),
      );
      if (mark) shared.set(file.path, mark);
    }
  }
  return shared;
}

/** Whether a run apart from `own` has the file among its changes too, and was at work during the step. */
function isClaimed({ project: { store } }: TaskContext, path: string, step: Step, own: Set<string>): boolean {
  const turnIds = store
    .pick('file', ['runId', 'turnId', 'marks'], { path })
    .flatMap(({ runId, turnId, marks }) => (!own.has(runId) && marks.includes('overlap') ? turnId : []));
  return store
    .pick('turn', ['startedAt', 'endedAt', 'active'], { id: turnIds })
    .flatMap(({ startedAt, endedAt = Infinity, active }) => active ?? [{ from: startedAt, to: endedAt }])
    .some(({ from, to }) => from <= (step.endedAt ?? Infinity) && to >= step.startedAt);
}

function stepsOf(context: TaskContext, run: Run, turn: number | undefined): Step[] {
  if (turn === undefined) return standingSteps(context, [run]);
  return recordedSteps(context, [run]).filter((step) => step.turn === turn);
}

/** The worktrees that were applied to `directory` after these steps. A revert keeps their work. */
function appliedOver(
  context: TaskContext,
  steps: Step[],
  directory: string,
): Pick<RevertRequest, 'applied' | 'conflicted'> {
  const lastTurn = steps.findLast(({ turn, files }) => turn !== undefined && files.length > 0);
  const applies = standingApplies(context, runsOf(context)).filter(
    ({ appliedTo, createdAt }) => appliedTo === directory && createdAt >= (lastTurn?.startedAt ?? 0),
  );
  if (applies.length === 0) return {};
  return {
    applied: {
      files: applies.flatMap(({ files }) => files),
      brought: applies.flatMap(({ brought = [] }) => brought),
    },
    conflicted: applies.flatMap(({ conflicted = [] }) => conflicted),
  };
}

/** Each turn's files on their own, oldest first, so that what others did between the turns is spared. */
function changesToRevert(context: TaskContext, run: Run, steps: Step[], { turn, path }: Part): Difference[] {
  const { number } = context.task;
  if (turn !== undefined && steps.length === 0)
    throw new DevamError('not-found', msg`There is no turn ${turn} of run ${run.number} of #${number}.`);
  const files = steps.flatMap((step) => step.files);
  const [missing] = notesOn(steps);
  if (files.length === 0 && missing)
    throw new DevamError('not-found', msg`Nothing can be reverted. ${missing}`);
  if (path === undefined) return files;

  const formerNames = new Set<string>();
  const chosen = files
    .toReversed()
    .filter(
      (file) =>
        ((path && isAtOrUnder(path, file.path)) || formerNames.has(file.path)) &&
        formerNames.add(file.renamedFrom ?? file.path),
    );
  if (chosen.length === 0)
    throw new DevamError(
      'not-found',
      turn === undefined
        ? msg`${oneLine(path)} is not among the changes of run ${run.number} of #${number}.`
        : msg`${oneLine(path)} is not among the changes of turn ${turn} of run ${run.number} of #${number}.`,
    );
  return chosen.reverse();
}
