import { put } from '../../store/change';
import { unappliedWarning } from '../diffs/task-changes';
import { runsOf } from '../reading/runs-of';
import { heldWarning } from '../runs/held-messages';
import { stopRuns } from '../runs/stop-runs';
import type { Operation } from '../work';
import { stopSetup } from '../worktrees/stop-setup';
import { dropFocus } from './focus';
import { seenChanges } from './mark-seen';
import { freshTask, withTask } from './with-task';

export const setStatus: Operation<'task.status'> = (work, { task: number, status }, { caller }) => {
  if (status !== 'open') stopSetup(work, number);
  return withTask(work, number, async (held) => {
    if (held.task.status === status) return { warnings: [] };
    const closing = status !== 'open';
    if (closing) await stopRuns(work, held, runsOf(held));
    const now = work.setting.now();
    const task = freshTask(held);
    const closedAt = closing ? (task.closedAt ?? now) : undefined;
    held.project.commit(task, [
      put('task', { ...task, status, closedAt, touchedAt: now }),
      ...(closing ? seenChanges(held, runsOf(held)) : []),
    ]);
    if (status === 'archived') dropFocus(work, task);
    const unapplied = unappliedWarning(held, caller.language);
    const warnings = [...(unapplied ? [unapplied] : []), ...heldWarning(held, caller.language)];
    return { warnings: closing ? warnings : [] };
  });
};
