import fs from 'node:fs';
import path from 'node:path';
import { applyChanges, worktreeChanges } from '../../changes/apply';
import { diffBetweenResults } from '../../changes/combine';
import { concludeMerge } from '../../changes/merge';
import { previewRevert } from '../../changes/revert';
import { removeWorktree as remove } from '../../changes/worktrees';
import { counted, joined, msg, type Text } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import { successorOf, type Run } from '../../model/run';
import { put } from '../../store/change';
import { presentWorktree, worktreeRun, type WorktreeRun } from '../changes/make-worktree';
import { portVariables } from '../changes/ports';
import { stopPreviewIn } from '../changes/preview';
import { changesAnything, runsIn, standingApplies } from '../changes/steps';
import { committable, sharesOf } from '../changes/task-result';
import { runWorktreeCommand } from '../changes/worktree-setup';
import { progressTo, type Connection } from '../core/connections';
import type { TaskContext } from '../core/projects';
import { authorOf, runNamed, runsOf } from '../core/run-state';
import { stoppable } from '../core/stoppable';
import { moveFocus, seenChanges, withTask } from '../core/task-state';
import type { Operation, Work } from '../core/work';
import { stopRuns } from '../runs/stop-runs';
import { requireNoConflicts } from './commit-task';
import { progressFor, recordedRewrite, requireNoRunningTurn, withTaskFiles } from './recorded-rewrite';
import { rewritten } from './revert';
import { supersededRuns, supersededWarning } from './select-changes';

export const applyWorktree: Operation<'worktree.apply'> = (work, { id, task, run: number }, connection) =>
  withTaskFiles(work, task, async (context) => {
    const { store } = context.project;
    const repeated = store.get('revert', id);
    const run = (repeated && store.get('run', repeated.runId)) ?? worktreeRun(context, number);
    const conflicted = repeated
      ? (repeated.conflicted ?? []).map((file) => file.path).sort()
      : await apply(work, context, { id, run: presentWorktree(context, number) }, connection);
    makeCurrent(work, context, successorOf(run, runsOf(context)) ?? run);

    const record = store.get('revert', id);
    const changed = record && (record.files.length > 0 || conflicted.length > 0);
    const superseded = await supersededRuns(context, run);
    const summary = joined([
      changed ? msg`Applied ${counted(record.files.length, 'file')}.` : msg`No file had to change.`,
      conflicted.length > 0 && msg`${counted(conflicted.length, 'conflict')} to resolve.`,
      ...superseded.map(supersededWarning),
    ]);
    const { directory } = context.task;
    return { ...(changed ? rewritten(record) : { paths: [] }), summary, directory, conflicted, superseded };
  });

/** Resolves to the paths that are in conflict. */
async function apply(
  work: Work,
  context: TaskContext,
  { id, run }: { id: string; run: WorktreeRun },
  connection: Connection,
): Promise<string[]> {
  const { project } = context;
  const { directory } = context.task;
  requireNoRunningTurn(project, run.directory);
  const place = { contents: project.contents, environment: await project.environment() };
  await requireNoConflicts({ ...place, directory: run.directory });
  await requirePredecessors(context);
  const createdAt = work.options.now();
  const brought = await worktreeChanges({ ...place, directory: run.directory, base: run.worktree.base });
  const earlier = standingApplies(context, runsIn(context, run)).findLast(
    ({ appliedTo }) => appliedTo === directory,
  )?.brought;
  const record = { id, taskId: context.task.id, runId: run.id, createdAt, appliedTo: directory, brought };
  const outcome = await recordedRewrite(work, context, { id, directory }, (begin) =>
    applyChanges({
      ...place,
      directory,
      files: brought,
      brought: earlier,
      progress: progressFor(connection, id),
      record(plan, conflicted) {
        // It counts as applied even when another attempt had made the same edits, so that no file has to change.
        const isNew =
          plan.files.length + conflicted.length + diffBetweenResults(earlier ?? [], brought).length > 0;
        if (isNew) begin({ ...record, files: plan.files, conflicted }, plan);
      },
    }),
  );
  return outcome.conflicted;
}

/** A task that comes after another is built on that one's work, and brings only its own. */
async function requirePredecessors(context: TaskContext): Promise<void> {
  const { directory } = context.task;
  for (const { task, run, steps } of sharesOf(context).slice(0, -1)) {
    if (!run.worktree || committable(steps).length === 0 || !changesAnything(steps)) continue;
    const { differences, conflicts } = await previewRevert({
      directory,
      files: committable(steps),
      contents: context.project.contents,
    });
    if (differences.length + conflicts.length === 0)
      throw new DevamError(
        'conflict',
        msg`#${context.task.number} builds on #${task.number}, whose changes are not in the checkout. Apply or pull those first.`,
      );
  }
}

export const removeWorktree: Operation<'worktree.remove'> = (work, { task, run: number }, connection) =>
  withTaskFiles(work, task, async (context) => {
    const { project } = context;
    const { directory, worktree, number: run } = worktreeRun(context, number);
    const otherTask = project.store
      .find('launch')
      .find(
        ({ taskId, runId }) =>
          taskId !== context.task.id && project.store.get('run', runId)?.directory === directory,
      );
    if (otherTask)
      throw new DevamError('conflict', msg`Another task has a live run in this worktree. Stop it first.`);

    await stopRuns(work, context, runsIn(context, { directory }));
    await stopPreviewIn(directory);
    const { root, settings } = project.entry();
    const environment = await project.environment();
    if (fs.existsSync(path.join(directory, '.git'))) await concludeMerge({ directory, environment });
    const command = settings.worktreeTeardown;
    let failure: Text | undefined;
    const { savedAs, keptIn } = await remove({
      root,
      directory,
      branch: worktree.branch,
      environment,
      async tearDown() {
        if (!command) return;
        const variables = { ...environment, ...(await portVariables(work, { directory, worktree })) };
        const progress = progressTo(connection, context.task.id);
        failure = await stoppable(work, { kind: 'command', task, run }, (signal) =>
          runWorktreeCommand('tearDown', { command, directory, environment: variables, progress, signal }),
        );
      },
    });
    const summary = joined([
      failure,
      msg`Removed the worktree.`,
      savedAs && msg`What was not merged is on the branch ${savedAs}.`,
      keptIn && msg`Its ignored files are kept in ${keptIn}, and come back with the worktree.`,
    ]);
    return { savedAs, keptIn, summary };
  });

export const keepRun: Operation<'run.keep'> = (work, { task, run: number }) =>
  withTask(work, task, async (context) => {
    const run = authorOf(context, runNamed(context, number));
    const rivals = runsOf(context).filter(({ directory }) => directory !== run.directory);
    await stopRuns(work, context, rivals);
    context.project.commit(context.task, seenChanges(context, rivals));
    makeCurrent(work, context, run);
    moveFocus(work, context.task, run, work.options.now());
  });

/** Makes a run the one that a bare follow-up goes to, and its attempt the task's changes. */
function makeCurrent(work: Work, { project, task }: TaskContext, { id }: Run): void {
  const run = project.store.get('run', id);
  if (!run) return;
  const now = work.options.now();
  project.commit(task, [put('run', { ...run, keptAt: now })]);
  if (work.person.get().focus?.task === task.number) moveFocus(work, task, run, now);
}
