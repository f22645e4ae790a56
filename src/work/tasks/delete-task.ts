import type { FileChange } from '../../model/file-change';
import { remove } from '../../store/change';
import { rememberDeleted } from '../history/choices';
import type { OpenProject } from '../projects/open-project';
import { runsOf } from '../reading/runs-of';
import { stopRuns } from '../runs/stop-runs';
import type { Operation } from '../work';
import { dropFocus } from './focus';
import { withTask } from './with-task';

const partsOfATask = ['run', 'message', 'turn', 'file', 'approval', 'finding', 'revert'] as const;

export const deleteTask: Operation<'task.delete'> = (work, { task: number }) =>
  withTask(work, number, async (held) => {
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
    await sweepContents(project);
  });

/** Frees the file contents that nothing in the record points at. */
export function sweepContents({ store, contents }: OpenProject): Promise<number> {
  const changes: Pick<FileChange, 'before' | 'after'>[] = [
    ...store.pick('file', ['before', 'after']),
    ...store.find('revert').flatMap(({ files }) => files),
  ];
  const hashes = [
    ...changes.flatMap(({ before, after }) => [before?.hash, after?.hash]),
    ...store.pick('finding', ['anchor']).map(({ anchor }) => anchor),
  ];
  return contents.sweep(new Set(hashes.filter((hash) => hash !== undefined)));
}
