import { remove } from '../../store/change';
import { rememberDeleted } from '../history/choices';
import { sweepContents } from '../projects/sweep-contents';
import { runsOf } from '../reading/runs-of';
import { stopRuns } from '../runs/stop-runs';
import type { Operation } from '../work';
import { stopSetup } from '../worktrees/stop-setup';
import { dropFocus } from './focus';
import { withTask } from './with-task';

const partsOfATask = ['run', 'message', 'turn', 'file', 'approval', 'finding', 'revert'] as const;

export const deleteTask: Operation<'task.delete'> = async (work, { task: number }) => {
  stopSetup(work, number);
  const emptied = await withTask(work, number, async (held) => {
    const { project, task } = held;
    const runs = runsOf(held);
    await stopRuns(work, held, runs);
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
    return project;
  });
  await sweepContents(work, emptied);
};
