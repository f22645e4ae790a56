import { put } from '../../store/change';
import { unappliedWarning } from '../changes/task-changes';
import { runsOf } from '../core/run-state';
import { stopSetup } from '../core/stoppable';
import { dropFocus, freshTask, seenChanges, withTask } from '../core/task-state';
import type { Operation } from '../core/work';
import { heldWarning } from '../runs/messages';
import { stopRuns } from '../runs/stop-runs';

export const setStatus: Operation<'task.status'> = (work, { task: number, status }) => {
  if (status !== 'open') stopSetup(work, number);
  return withTask(work, number, async (context) => {
    if (context.task.status === status) return { warnings: [] };
    const closing = status !== 'open';
    if (closing) await stopRuns(work, context, runsOf(context));
    const now = work.options.now();
    const task = freshTask(context);
    const closedAt = closing ? (task.closedAt ?? now) : undefined;
    context.project.commit(task, [
      put('task', { ...task, status, closedAt, touchedAt: now, queued: undefined }),
      ...(closing ? seenChanges(context, runsOf(context)) : []),
    ]);
    if (status === 'archived') dropFocus(work, task);
    const unapplied = unappliedWarning(context);
    const warnings = [...(unapplied ? [unapplied] : []), ...heldWarning(context)];
    return { warnings: closing ? warnings : [] };
  });
};
