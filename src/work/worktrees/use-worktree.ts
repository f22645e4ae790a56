import fs from 'node:fs';
import { applyChanges, worktreeChanges } from '../../changes/apply';
import { difference } from '../../changes/combine';
import { removeWorktree as remove } from '../../changes/worktrees';
import { DevamError } from '../../model/errors';
import { successorOf, type Run, type Worktree } from '../../model/run';
import { put } from '../../store/change';
import type { Visitor } from '../callers/audience';
import { runsIn, standingApplies } from '../diffs/steps';
import { changePhrases } from '../phrases/change-phrases';
import type { Held } from '../projects/open-project';
import { authorOf, runNamed, runsOf } from '../reading/runs-of';
import { rewritten } from '../rewrites/revert';
import { progressFor, recordedRewrite, withFiles } from '../rewrites/rewriting';
import { supersededRuns } from '../rewrites/select-changes';
import { stopRuns } from '../runs/stop-runs';
import { moveFocus } from '../tasks/focus';
import { seenChanges } from '../tasks/mark-seen';
import { withTask } from '../tasks/with-task';
import type { Operation, Work } from '../work';

export const applyWorktree: Operation<'worktree.apply'> = (work, { id, task, run: number }, visitor) =>
  withFiles(work, task, async (held) => {
    const say = changePhrases[visitor.caller.language];
    const { store } = held.project;
    const repeated = store.get('revert', id);
    const run = (repeated && store.get('run', repeated.runId)) ?? inWorktree(held, number);
    const conflicted = repeated
      ? (repeated.conflicted ?? []).map(({ path }) => path).sort()
      : await apply(work, held, { id, run: inWorktree(held, number) }, visitor);
    makeCurrent(work, held, successorOf(run, runsOf(held)) ?? run);

    const record = store.get('revert', id);
    const changed = record && (record.files.length > 0 || conflicted.length > 0);
    const applied = changed ? rewritten(record, say.applied) : { paths: [], summary: say.nothingToApply };
    const superseded = await supersededRuns(held, run);
    const sentences = [
      applied.summary,
      ...(conflicted.length > 0 ? [say.conflicts(conflicted.length)] : []),
      ...superseded.map(say.superseded),
    ];
    return {
      ...applied,
      summary: sentences.join(' '),
      directory: held.task.directory,
      conflicted,
      superseded,
    };
  });

/** Resolves to the paths that are in conflict. */
async function apply(
  work: Work,
  held: Held,
  { id, run }: { id: string; run: Run & { worktree: Worktree } },
  visitor: Visitor,
): Promise<string[]> {
  const { project } = held;
  const { directory } = held.task;
  if (!fs.existsSync(run.directory))
    throw new DevamError(
      'directory-missing',
      `The worktree of run ${run.number} of #${held.task.number} was removed. Continue the run to make it again, or merge ${run.worktree.branch}.`,
    );
  const place = { contents: project.contents, environment: await project.environment() };
  const createdAt = work.setting.now();
  const brought = await worktreeChanges({ ...place, directory: run.directory, base: run.worktree.base });
  const earlier = standingApplies(held, runsIn(held, run)).findLast(
    ({ appliedTo }) => appliedTo === directory,
  )?.brought;
  const record = { id, taskId: held.task.id, runId: run.id, createdAt, appliedTo: directory, brought };
  const outcome = await recordedRewrite(work, held, { id, directory }, (begin) =>
    applyChanges({
      ...place,
      directory,
      files: brought,
      brought: earlier,
      progress: progressFor(visitor, id),
      record(plan, conflicted) {
        // It counts as applied even when another attempt had made the same edits, so that no file has to change.
        const isNews = plan.files.length + conflicted.length + difference(earlier ?? [], brought).length > 0;
        if (isNews) begin({ ...record, files: plan.files, conflicted }, plan);
      },
    }),
  );
  return outcome.conflicted;
}

export const removeWorktree: Operation<'worktree.remove'> = (work, { task, run: number }, { caller }) =>
  withFiles(work, task, async (held) => {
    const say = changePhrases[caller.language];
    const { project } = held;
    const { directory, worktree } = inWorktree(held, number);
    const stranger = project.store
      .find('launch')
      .find(
        ({ taskId, runId }) =>
          taskId !== held.task.id && project.store.get('run', runId)?.directory === directory,
      );
    if (stranger)
      throw new DevamError('conflict', 'Another task has a live run in this worktree. Stop it first.');

    await stopRuns(work, held, runsIn(held, { directory }));
    const { root } = project.entry();
    const { savedAs, keptIn } = await remove({
      root,
      directory,
      branch: worktree.branch,
      environment: await project.environment(),
    });
    const sentences = [say.removedWorktree, savedAs && say.savedAs(savedAs), keptIn && say.keptIn(keptIn)];
    return { savedAs, keptIn, summary: sentences.filter(Boolean).join(' ') };
  });

export const keepRun: Operation<'run.keep'> = (work, { task, run: number }) =>
  withTask(work, task, async (held) => {
    const run = authorOf(held, runNamed(held, number));
    const rivals = runsOf(held).filter(({ directory }) => directory !== run.directory);
    await stopRuns(work, held, rivals);
    held.project.commit(held.task, seenChanges(held, rivals));
    makeCurrent(work, held, run);
    moveFocus(work, held.task, run, work.setting.now());
  });

/** Makes a run the one that a bare follow-up goes to, and its attempt the task's changes. */
function makeCurrent(work: Work, { project, task }: Held, { id }: Run): void {
  const run = project.store.get('run', id);
  if (!run) return;
  const now = work.setting.now();
  project.commit(task, [put('run', { ...run, keptAt: now })]);
  if (work.person.get().focus?.task === task.number) moveFocus(work, task, run, now);
}

function inWorktree(held: Held, number: number | undefined): Run & { worktree: Worktree } {
  const run = authorOf(held, runNamed(held, number));
  if (run.worktree) return { ...run, worktree: run.worktree };
  throw new DevamError(
    'bad-input',
    `Run ${run.number} of #${held.task.number} has no worktree: it works in ${run.directory}.`,
  );
}
