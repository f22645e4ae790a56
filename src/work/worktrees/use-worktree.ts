import { applyChanges, worktreeChanges } from '../../changes/apply';
import { removeWorktree as remove } from '../../changes/worktrees';
import { DevamError } from '../../model/errors';
import type { Run, Worktree } from '../../model/run';
import { put } from '../../store/change';
import { standingApplies } from '../diffs/steps';
import { changePhrases } from '../phrases/change-phrases';
import type { Held } from '../projects/open-project';
import { authorOf, runNamed, runsOf } from '../reading/runs-of';
import { betweenTurns } from '../rewrites/between-turns';
import { rewritten } from '../rewrites/revert';
import { stopRuns } from '../runs/stop-runs';
import { moveFocus } from '../tasks/focus';
import { seenChanges } from '../tasks/mark-seen';
import { withTask } from '../tasks/with-task';
import type { Operation } from '../work';

export const applyWorktree: Operation<'worktree.apply'> = (work, { id, task, run: number }, { caller }) =>
  withTask(work, task, async (held) => {
    const say = changePhrases[caller.language];
    const { project } = held;
    const { directory } = held.task;
    const repeated = project.store.get('revert', id);
    if (repeated) {
      const conflicted = (repeated.conflicted ?? []).map(({ path }) => path).sort();
      return { ...rewritten(repeated, say.applied), directory, conflicted };
    }

    const run = inWorktree(held, number);
    const place = { contents: project.contents, environment: await project.environment() };
    const brought = await worktreeChanges({ ...place, directory: run.directory, base: run.worktree.base });
    const { conflicted } = await betweenTurns(work, project, directory, () =>
      applyChanges({
        ...place,
        directory,
        files: brought,
        brought: standingApplies(held, run).findLast(({ appliedTo }) => appliedTo === directory)?.brought,
        record(files, inConflict) {
          if (files.length === 0 && inConflict.length === 0) return;
          const record = { id, taskId: held.task.id, runId: run.id, createdAt: work.setting.now() };
          const applied = { appliedTo: directory, files, brought, conflicted: inConflict };
          project.commit(held.task, [put('revert', { ...record, ...applied })]);
        },
      }),
    );

    const record = project.store.get('revert', id);
    const applied = record ? rewritten(record, say.applied) : { paths: [], summary: say.nothingToApply };
    const conflicts = conflicted.length > 0 ? ` ${say.conflicts(conflicted.length)}` : '';
    return { ...applied, summary: applied.summary + conflicts, directory, conflicted };
  });

export const removeWorktree: Operation<'worktree.remove'> = (work, { task, run: number }, { caller }) =>
  withTask(work, task, async (held) => {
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

    await stopRuns(
      work,
      held,
      runsOf(held).filter((run) => run.directory === directory),
    );
    const { root } = project.entry();
    const { savedAs } = await remove({
      root,
      directory,
      branch: worktree.branch,
      environment: await project.environment(),
    });
    return {
      savedAs,
      summary: savedAs ? `${say.removedWorktree} ${say.savedAs(savedAs)}` : say.removedWorktree,
    };
  });

export const keepRun: Operation<'run.keep'> = (work, { task, run: number }) =>
  withTask(work, task, async (held) => {
    const { id, directory } = authorOf(held, runNamed(held, number));
    const rivals = runsOf(held).filter((run) => run.directory !== directory);
    await stopRuns(work, held, rivals);
    const kept = runsOf(held)
      .filter((run) => run.id === id)
      .map((run) => ({ ...run, keptAt: work.setting.now() }));
    held.project.commit(held.task, [...kept.map((run) => put('run', run)), ...seenChanges(held, rivals)]);
    moveFocus(work, held.task, kept[0], work.setting.now());
  });

function inWorktree(held: Held, number: number | undefined): Run & { worktree: Worktree } {
  const run = authorOf(held, runNamed(held, number));
  if (run.worktree) return { ...run, worktree: run.worktree };
  throw new DevamError(
    'bad-input',
    `Run ${run.number} of #${held.task.number} has no worktree: it works in ${run.directory}.`,
  );
}
