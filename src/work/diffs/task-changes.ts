import { byEachPath } from '../../changes/describe';
import type { Language } from '../../contract/language';
import type { FileChange } from '../../model/file-change';
import type { Run } from '../../model/run';
import { changePhrases } from '../phrases/change-phrases';
import type { Held } from '../projects/open-project';
import { currentRun, runsOf } from '../reading/runs-of';
import {
  applySteps,
  changesAnything,
  combined,
  directoryOf,
  directorySteps,
  inOrder,
  runsIn,
  standingApplies,
  standingReverts,
  standingSteps,
  turnSteps,
  type Step,
} from './steps';

/**
 * The one definition of a task's changes: what stands of its current attempt.
 *
 * An attempt is every run in one directory, so it goes on through a hand-off or a retry. What was reverted is not part
 * of it. Once a worktree is applied, its work is what was applied, together with any other worktree that was.
 */
export interface Attempt {
  /** Where the work is to be committed: where its agent last changed files, or the checkout that it was applied to. */
  directory: string;
  /** The runs whose work it holds. */
  runs: Run[];
  /** The changes that are in `directory`, oldest first. */
  steps: Step[];
  /** The rest: what its worktree has gained since it was applied, or what its agent did before it moved. */
  elsewhere: Step[];
  isApplied: boolean;
}

export function attemptOf(held: Held, run: Run): Attempt {
  const own = runsIn(held, run);
  const lastApply = standingApplies(held, own).at(-1);
  const steps = standingSteps(held, own);
  const directory = lastApply?.appliedTo ?? directoryOf(steps, run);
  const isHere = (step: Step) => (step.directory ?? run.directory) === directory;
  const all = runsOf(held);
  const applies = standingApplies(held, all).filter(({ appliedTo }) => appliedTo === directory);
  const sources = all.filter(({ id }) => applies.some(({ runId }) => runId === id));
  const directories = new Set([run, ...sources].map((each) => each.directory));
  return {
    directory,
    runs: all.filter((each) => directories.has(each.directory)),
    steps: inOrder([...steps.filter(isHere), ...applySteps(held, applies)]),
    elsewhere: steps.filter(
      (step) => !isHere(step) && (step.endedAt ?? Infinity) > (lastApply?.createdAt ?? 0),
    ),
    isApplied: lastApply !== undefined,
  };
}

/** The steps of the task's changes. With `run`, as they would be if that were the current run. */
export function taskSteps(held: Held, run = currentRun(held)): Step[] {
  if (!run) return [];
  const { steps, elsewhere, isApplied } = attemptOf(held, run);
  return isApplied ? [...steps, ...elsewhere] : inOrder([...steps, ...elsewhere]);
}

export function taskChanges(held: Held, run = currentRun(held)): Promise<FileChange[]> {
  return combined(held, taskSteps(held, run));
}

/** The turns that the task's changes come from, each with its files less those that were reverted. */
export function standingTurns(held: Held, run: Run): { step: Step; paths: string[]; isWhole: boolean }[] {
  const { runs } = attemptOf(held, run);
  const reverts = standingReverts(held, runs).map((revert) => {
    return { ...revert, paths: new Set(byEachPath(revert.files).map(({ path }) => path)) };
  });
  return turnSteps(held, runs).flatMap((step) => {
    const ofTurn = reverts.filter(
      ({ runId, turn = step.turn, createdAt }) =>
        runId === step.runId && turn === step.turn && createdAt >= step.startedAt,
    );
    const paths = step.files.flatMap(({ path }) =>
      ofTurn.some((revert) => revert.paths.has(path)) ? [] : path,
    );
    return paths.length > 0 ? { step, paths, isWhole: paths.length === step.files.length } : [];
  });
}

/** A sentence for a task whose changes are, wholly or in part, in a worktree and not in the checkout. */
export function unappliedWarning(held: Held, language: Language): string | undefined {
  const run = currentRun(held);
  if (!run) return undefined;
  const say = changePhrases[language];
  const { directory, steps, isApplied, elsewhere } = attemptOf(held, run);
  if (!run.worktree)
    return directory !== run.directory && changesAnything(steps) ? say.changedOnlyIn(directory) : undefined;
  if (isApplied) return changesAnything(elsewhere) ? say.notAppliedSince(run.number) : undefined;
  return changesAnything(directorySteps(held, run))
    ? say.neverApplied(run.number, run.worktree.branch)
    : undefined;
}
