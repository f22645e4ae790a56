import { DevamError } from '../../model/errors';
import type { OpenProject } from '../projects/open-project';

/** Files are not rewritten under an agent that is in the middle of a turn: its diff would be credited with them. */
export function requireQuiet({ store }: OpenProject, directory: string): void {
  for (const { runId, taskId } of store.find('launch', { activity: ['working', 'waiting'] })) {
    const run = store.get('run', runId);
    const inTurn = store.count('turn', { runId, state: 'running' }) > 0;
    if (!inTurn || run?.role !== 'work' || run.directory !== directory) continue;
    const task = store.get('task', taskId)?.number ?? 0;
    throw new DevamError(
      'conflict',
      `An agent of #${task} is working in ${directory}. Wait for it, or interrupt it first.`,
    );
  }
}
