import type { Run } from '../../model/run';
import { put, type Change } from '../../store/change';
import type { Held } from '../projects/open-project';
import { runsNamed } from '../reading/runs-of';
import type { Operation } from '../work';

export const markSeen: Operation<'task.seen'> = async (work, { task, run }) => {
  const held = await work.projects.task(task);
  held.project.commit(held.task, seenChanges(held, runsNamed(held, run)));
};

export function seenChanges({ project }: Held, runs: Run[]): Change[] {
  const turns = project.store.find('turn', { runId: runs.map(({ id }) => id), unseen: true });
  return turns.map((turn) => put('turn', { ...turn, unseen: false }));
}
