import { runDiff } from '../../changes/combine';
import type { Language } from '../../contract/language';
import type { FileChange } from '../../model/file-change';
import { groupBy } from '../../model/group-by';
import type { Revert } from '../../model/revert';
import type { Run } from '../../model/run';
import { changePhrases } from '../phrases/change-phrases';
import type { Held } from '../projects/open-project';
import { runsOf } from '../reading/runs-of';

/** One recorded change to a directory: a turn, or a revert. A diff is some steps, combined. */
export interface Step {
  runId: string;
  /** Absent for a revert. */
  turn?: number;
  startedAt: number;
  /** Absent while the turn runs. */
  endedAt?: number;
  files: FileChange[];
  missing?: string;
}

const mostTurnsNamed = 5;

export function turnSteps({ project: { store } }: Held, runs: Run[]): Step[] {
  const runId = runs.map(({ id }) => id);
  // An imported turn knows its files by name alone, and those are no part of any diff.
  const files = store.find('file', { runId }).filter(({ before, after }) => before ?? after);
  const filesOf = groupBy(files, ({ turnId }) => turnId);
  return store
    .pick('turn', ['id', 'runId', 'number', 'startedAt', 'endedAt', 'changesMissing'], { runId })
    .map(({ id, number, changesMissing, ...turn }) => {
      return { ...turn, turn: number, files: filesOf.get(id) ?? [], missing: changesMissing };
    })
    .sort((a, b) => a.startedAt - b.startedAt);
}

/** What the person took back of these runs, and has not put back. */
function revertSteps({ project, task }: Held, runs: Run[]): Step[] {
  return project.store
    .find('revert', { taskId: task.id, runId: runs.map(({ id }) => id) })
    .filter(({ appliedTo, undoneAt }) => appliedTo === undefined && undoneAt === undefined)
    .map(({ runId, files, createdAt }) => ({ runId, files, startedAt: createdAt, endedAt: createdAt }));
}

/** What still stands of these runs' work: their turns and the reverts of them, in order. */
export function standingSteps(held: Held, runs: Run[]): Step[] {
  return [...turnSteps(held, runs), ...revertSteps(held, runs)].sort((a, b) => a.startedAt - b.startedAt);
}

/** All that the task did to `run`'s directory, whichever run did it. */
export function directorySteps(held: Held, run: Run): Step[] {
  return standingSteps(
    held,
    runsOf(held).filter(({ directory }) => directory === run.directory),
  );
}

/** What was applied from `run`'s worktree, whichever run was named, and has not been undone. Oldest first. */
export function standingApplies(held: Held, run: Run): Revert[] {
  const runId = runsOf(held).flatMap(({ id, directory }) => (directory === run.directory ? id : []));
  return held.project.store
    .find('revert', { taskId: held.task.id, runId })
    .filter(({ appliedTo, undoneAt }) => appliedTo !== undefined && undoneAt === undefined)
    .sort((a, b) => a.createdAt - b.createdAt);
}

/** For each reason why some of these turns have no changes on record, a sentence. */
export function notesOn(steps: Step[], language: Language = 'en'): string[] {
  const say = changePhrases[language];
  return [...groupBy(steps, ({ missing }) => missing)].flatMap(([missing, some]) => {
    const turns = some.flatMap(({ turn }) => turn ?? []);
    const note = turns.length > mostTurnsNamed ? say.missingMany(turns.length) : say.missingTurns(turns);
    return missing ? [`${note} ${missing}`] : [];
  });
}

export function combined({ project }: Held, steps: Step[]): Promise<FileChange[]> {
  return runDiff(
    steps.map(({ files }) => files),
    project.contents,
  );
}
