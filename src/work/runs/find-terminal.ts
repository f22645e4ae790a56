import { hasCode } from '../../model/errors';
import { runNamed } from '../reading/runs-of';
import type { Operation } from '../work';

export const findTerminal: Operation<'run.terminal'> = async (work, { task, run }) => {
  const held = await work.projects.task(task);
  const launch = held.project.store.first('launch', { runId: runNamed(held, run).id });
  if (!launch) return undefined;
  try {
    return { launch: launch.id, address: await (await work.keepers.of(launch.id)).terminal() };
  } catch (error) {
    if (hasCode(error, 'conflict', 'launch-failed')) return undefined;
    throw error;
  }
};
