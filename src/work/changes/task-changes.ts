import { isInAddedDirectory } from '../../changes/added-directories';
import { splitRenames } from '../../changes/file-changes';
import { msg, type Text } from '../../i18n/phrase';
import type { FileChange } from '../../model/file-change';
import type { Run } from '../../model/run';
import type { TaskContext } from '../core/projects';
import { currentRun, runsOf } from '../core/run-state';
import {
  applySteps,
  changesAnything,
  combineSteps,
  directoryOf,
  filesChangedAt,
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
interface Attempt {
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

export function attemptOf(context: TaskContext, run: Run): Attempt {
  const own = runsIn(context, run);
  const lastApply = standingApplies(context, own).at(-1);
  const steps = standingSteps(context, own);
  const directory = lastApply?.appliedTo ?? directoryOf(steps, run);
  const isHere = (step: Step) => (step.directory ?? run.directory) === directory;
  const away = steps.filter((step) => !isHere(step));
  const all = runsOf(context);
  const applies = standingApplies(context, all).filter(({ appliedTo }) => appliedTo === directory);
  const sources = all.filter(({ id }) => applies.some(({ runId }) => runId === id));
  const directories = new Set([run, ...sources].map((each) => each.directory));
  return {
    directory,
    runs: all.filter((each) => directories.has(each.directory)),
    steps: inOrder([...steps.filter(isHere), ...applySteps(context, applies), ...partsOf(away, true)]),
    elsewhere: partsOf(away, false).filter(
      (step) => (step.endedAt ?? Infinity) > (lastApply?.createdAt ?? 0),
    ),
    isApplied: lastApply !== undefined,
  };
}

/** What steps did in the added directories, which stay where they are when a worktree is applied, or else all the rest. */
function partsOf(steps: Step[], added: boolean): Step[] {
  return steps
    .map((step) => ({ ...step, files: step.files.filter((file) => isInAddedDirectory(file) === added) }))
    .filter(({ files }) => !added || files.length > 0);
}

/** The steps of the task's changes. With `run`, as they would be if that were the current run. */
export function taskSteps(context: TaskContext, run = currentRun(context)): Step[] {
  if (!run) return [];
  const { steps, elsewhere, isApplied } = attemptOf(context, run);
  return isApplied ? [...steps, ...elsewhere] : inOrder([...steps, ...elsewhere]);
}

export function taskChanges(context: TaskContext, run = currentRun(context)): Promise<FileChange[]> {
  return combineSteps(context, taskSteps(context, run));
}

/** The turns that the task's changes come from, each with its files less those that were reverted. */
export function standingTurns(
  context: TaskContext,
  run: Run,
): { step: Step; paths: string[]; isWhole: boolean }[] {
  const { runs } = attemptOf(context, run);
  const reverts = standingReverts(context, runs).map((revert) => {
    return { ...revert, paths: new Set(splitRenames(revert.files).map(({ path }) => path)) };
  });
  return turnSteps(context, runs).flatMap((step) => {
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

/** A warning for a task whose changes are, wholly or in part, in a worktree and not in the checkout. */
export function unappliedWarning(context: TaskContext): Text | undefined {
  const run = currentRun(context);
  if (!run || isInPullRequest(context, run)) return undefined;
  const { directory, steps, isApplied, elsewhere } = attemptOf(context, run);
  if (!changesAnything(partsOf(isApplied ? elsewhere : steps, false))) return undefined;
  if (isApplied)
    return msg`The worktree of run ${run.number} has changed since it was applied. Apply it again to bring those changes to the checkout.`;
  if (run.worktree)
    return msg`The changes of run ${run.number} were never applied to the checkout. They are in its worktree, on the branch ${run.worktree.branch}.`;
  return directory === run.directory
    ? undefined
    : msg`The agent moved to ${directory}, and what it changed there is not in the checkout.`;
}

/** Whether all that the run's directory has been through was pushed to a pull request that is open or merged. */
function isInPullRequest(context: TaskContext, run: Run): boolean {
  const { pullRequest } = context.task;
  return (
    !!pullRequest && pullRequest.state !== 'closed' && pullRequest.pushedAt >= filesChangedAt(context, run)
  );
}
