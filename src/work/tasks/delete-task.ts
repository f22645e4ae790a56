import { remove } from '../../store/change';
import { sweepContents } from '../changes/sweep-contents';
import { runsOf } from '../core/run-state';
import { stopSetup } from '../core/stoppable';
import { dropFocus, withTask } from '../core/task-state';
import type { Operation } from '../core/work';
import { rememberDeleted } from '../import/history-settings';
import { stopRuns } from '../runs/stop-runs';
import { tidyLog } from './tidy-log';

const partsOfATask = ['run', 'message', 'turn', 'file', 'approval', 'finding', 'revert', 'fact'] as const;

export const deleteTask: Operation<'task.delete'> = async (work, { task: number }) => {
  stopSetup(work, number);
  const emptied = await withTask(work, number, async (context) => {
    const { project, task } = context;
    const runs = runsOf(context);
    await stopRuns(work, context, runs);
    const sessions = project.store.pick('session', ['id', 'providerId'], { runId: runs.map(({ id }) => id) });
    rememberDeleted(
      work,
      project.id,
      sessions.flatMap(({ providerId }) => providerId ?? []),
    );
    dropFocus(work, task);
    project.commit(task, [
      ...partsOfATask.flatMap((kind) =>
        project.store.pick(kind, ['id'], { taskId: task.id }).map(({ id }) => remove(kind, id)),
      ),
      ...sessions.map(({ id }) => remove('session', id)),
      remove('task', task.id),
    ]);
    tidyLog(work).forget(number);
    return project;
  });
  await Promise.all([emptied.store.snapshot(), sweepContents(work, emptied)]);
};
