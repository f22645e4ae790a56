import { sep } from 'node:path';
import { isInAddedDirectory } from '../../changes/added-directories';
import { combineChanges, diffBetweenResults, firstAndLastVersions } from '../../changes/combine';
import { sameVersion, type Difference } from '../../changes/file-changes';
import { inverseOf } from '../../changes/replay';
import { joined, msg, recorded, type Text } from '../../i18n/phrase';
import { FileChange } from '../../model/file-change';
import { groupBy } from '../../model/group-by';
import type { Revert } from '../../model/revert';
import type { Run } from '../../model/run';
import { oneLine } from '../../model/text';
import type { TaskContext } from '../core/projects';
import { runsOf } from '../core/run-state';
import { taskRows } from '../core/task-rows';

/** One recorded change to a directory: a turn, a revert, an apply or an update. A diff is some steps, combined. */
export interface Step {
  runId: string;
  /** Absent unless it is a turn. */
  turn?: number;
  startedAt: number;
  /** Absent while the turn runs. */
  endedAt?: number;
  files: Difference[];
  missing?: string;
  /** Files that the agent changed and the diff cannot hold. */
  leftOut?: string[];
  /** Present when the agent had moved out of its run's directory. */
  directory?: string;
}

/** How many turns or paths a sentence names. */
const mostNamed = 5;

const fileRows = taskRows('file', ['turnId', ...FileChange.keyof().options]);
const turnRows = taskRows('turn', [
  'runId',
  'number',
  'startedAt',
  'endedAt',
  'changesMissing',
  'directory',
  'leftOut',
]);

export function turnSteps({ project: { store }, task }: TaskContext, runs: Run[]): Step[] {
  if (runs.length === 0) return [];
  // An imported turn knows its files by name alone, and those are no part of any diff.
  const files = fileRows(store, task.id).filter(({ before, after }) => before ?? after);
  const filesOf = groupBy(files, ({ turnId }) => turnId);
  const turns = turnRows(store, task.id).filter(({ runId }) => runs.some(({ id }) => id === runId));
  return inOrder(
    turns.map(({ id, runId, number, startedAt, endedAt, changesMissing: missing, directory, leftOut }) => {
      return {
        runId,
        turn: number,
        startedAt,
        endedAt,
        files: filesOf.get(id) ?? [],
        missing,
        directory,
        leftOut,
      };
    }),
  );
}

/** What the person took back of these runs, and has not put back. */
export function standingReverts({ project, task }: TaskContext, runs: Run[]): Revert[] {
  const runId = runs.map(({ id }) => id);
  return project.store.find('revert', {
    taskId: task.id,
    runId,
    appliedTo: null,
    base: null,
    undoneAt: null,
  });
}

/** What was applied from these runs' worktrees, and has not been undone. Oldest first. */
export function standingApplies({ project, task }: TaskContext, runs: Run[]): Revert[] {
  return project.store
    .find(
      'revert',
      { taskId: task.id, runId: runs.map(({ id }) => id), undoneAt: null },
      { order: 'createdAt' },
    )
    .filter(({ appliedTo }) => appliedTo !== undefined);
}

/** These runs' turns and the reverts of them, in order. */
export function recordedSteps(context: TaskContext, runs: Run[]): Step[] {
  const reverts = standingReverts(context, runs).map((revert) => stepOf(revert, revert.files));
  return inOrder([...turnSteps(context, runs), ...reverts]);
}

/** What still stands of these runs' work. */
export function standingSteps(context: TaskContext, runs: Run[]): Step[] {
  return sinceUpdate(context, runs, recordedSteps(context, runs));
}

/** When the run's worktree was last brought up to date. */
export function lastUpdate(context: TaskContext, run: Run): Revert | undefined {
  if (!run.worktree) return undefined;
  const runId = runsIn(context, run).map(({ id }) => id);
  const where = { taskId: context.task.id, runId, base: { from: '' } };
  return context.project.store.first('revert', where, { order: '-createdAt' });
}

/**
 * The steps of `runs`, counted from their worktree's present base: an update stands in for all that came before it.
 * That holds every run's work, so it is of no use where some of those runs are left out.
 */
export function sinceUpdate(context: TaskContext, runs: Run[], steps: Step[]): Step[] {
  const [run] = runs;
  const update = run && lastUpdate(context, run);
  if (!update) return steps;
  const isBefore = (step: Step) => step.startedAt <= update.createdAt;
  const others = runsIn(context, run).filter(({ id }) => !runs.some((each) => each.id === id));
  if (turnSteps(context, others).some((step) => isBefore(step) && step.files.length > 0)) return steps;
  return [
    ...steps.filter(isBefore).map((step) => ({ ...step, files: step.files.filter(isInAddedDirectory) })),
    stepOf(update, update.files),
    ...inOrder([...steps.filter((step) => !isBefore(step)), ...undosSince(context, runs, update.createdAt)]),
  ];
}

/** An undo takes its revert off the record. If an update has taken that revert in, the undo has to be a step. */
function undosSince({ project, task }: TaskContext, runs: Run[], time: number): Step[] {
  const runId = runs.map(({ id }) => id);
  return project.store
    .find('revert', {
      taskId: task.id,
      runId,
      appliedTo: null,
      createdAt: { before: time },
      undoneAt: { from: time },
    })
    .map((revert) => {
      const files = revert.files.filter((file) => !isInAddedDirectory(file)).map(inverseOf);
      return stepOf({ ...revert, createdAt: revert.undoneAt ?? time }, files);
    });
}

/** When the record last saw a file change in the run's directory. */
export function filesChangedAt(context: TaskContext, run: Run): number {
  const { store } = context.project;
  const runId = runsIn(context, run).map(({ id }) => id);
  const [file] = store.pick('file', ['turnId'], { runId }, { order: '-inserted', limit: 1 });
  const [turn] = store.pick('turn', ['startedAt', 'endedAt'], { id: file?.turnId ?? '' });
  const rewrites = store.pick('revert', ['createdAt', 'undoneAt'], {
    taskId: context.task.id,
    runId,
    appliedTo: null,
  });
  return Math.max(
    turn?.endedAt ?? turn?.startedAt ?? 0,
    ...rewrites.map((each) => each.undoneAt ?? each.createdAt),
  );
}

/** The runs of the task that work where `run` does: one attempt. */
export function runsIn(context: TaskContext, { directory }: Pick<Run, 'directory'>): Run[] {
  return runsOf(context).filter((run) => run.directory === directory);
}

/** All that the task did to `run`'s directory, whichever run did it. */
export function directorySteps(context: TaskContext, run: Run): Step[] {
  return standingSteps(context, runsIn(context, run));
}

/**
 * One step for each apply, holding the worktree's changes since its previous apply. `Revert.files` is not used, because
 * it may hold conflict markers and lacks any edit that the checkout already had.
 */
export function applySteps(context: TaskContext, applies: Revert[]): Step[] {
  const directories = new Map(runsOf(context).map(({ id, directory }) => [id, directory]));
  return [...groupBy(applies, ({ runId }) => directories.get(runId)).values()].flatMap((ofWorktree) => {
    const states = ofWorktree.map(({ brought, files }) => brought ?? files);
    return ofWorktree.map((apply, at) => {
      const [earlier, now = []] = [states[at - 1], states[at]];
      return stepOf(apply, earlier ? diffBetweenResults(earlier, now) : now);
    });
  });
}

export function inOrder(steps: Step[]): Step[] {
  return steps.toSorted((a, b) => a.startedAt - b.startedAt);
}

/** Where the latest of these steps that changed a file did so. */
export function directoryOf(steps: Step[], run: Run): string {
  return steps.findLast(({ files }) => files.length > 0)?.directory ?? run.directory;
}

/** Whether the steps leave any file changed, judging by hashes alone. */
export function changesAnything(steps: Step[]): boolean {
  const { first, last } = firstAndLastVersions(steps.flatMap(({ files }) => files));
  return [...first].some(([path, before]) => !sameVersion(before, last.get(path)));
}

/** Sentences on what a diff of these steps cannot show: turns with no changes on record, and files that it cannot hold. */
export function notesOn(steps: Step[]): Text[] {
  const notes = [...groupBy(steps, ({ missing }) => missing)].flatMap(([why, some]) => {
    const turns = some.flatMap(({ turn }) => turn ?? []);
    return why ? joined([missingTurns(turns), recorded(why)]) : [];
  });
  const leftOut = [...new Set(steps.flatMap((step) => step.leftOut ?? []))];
  if (leftOut.length > 0)
    notes.push(msg`The agent also changed files that this diff cannot hold: ${somePaths(leftOut)}.`);
  return notes;
}

function missingTurns(turns: number[]): Text {
  if (turns.length > mostNamed) return msg`The changes of ${turns.length} turns are missing.`;
  return turns.length > 1
    ? msg`The changes of turns ${turns.join(', ')} are missing.`
    : msg`The changes of turn ${turns.join()} are missing.`;
}

/** The first few paths and a count of the rest, for a sentence. */
export function somePaths(paths: string[]): Text {
  const named = paths
    .slice(0, mostNamed)
    .map((path) => oneLine(path, 200))
    .join(', ');
  return paths.length > mostNamed ? msg`${named} and ${paths.length - mostNamed} more` : named;
}

export function combineSteps({ project }: TaskContext, steps: Step[]): Promise<FileChange[]> {
  return combineChanges(
    steps.map(({ files }) => files),
    project.contents,
  );
}

/** Whether a file is `place` or lies under it. `place` is as a person would type it: `src`, `src/` or `./src`. */
export function isAtOrUnder(place: string, path: string): boolean {
  const name = place
    .replaceAll(sep, '/')
    .normalize()
    .replace(/^\.(\/|$)|\/$/g, '');
  return name === '' || `${path.normalize()}/`.startsWith(`${name}/`);
}

function stepOf({ runId, directory, createdAt }: Revert, files: Difference[]): Step {
  return { runId, directory, files, startedAt: createdAt, endedAt: createdAt };
}
