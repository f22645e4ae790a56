import type { Sent } from '../../contract/result';
import type { TaskSummary } from '../../contract/summaries';
import type { Link } from '../connection/link';

/** A kept draft is the last thing that was tried, so its task is among the latest. */
const latest = 20;

/** The task that an earlier attempt at this prompt left behind, when its agent could not start. */
export async function keptTask(
  devam: Link,
  directory: string,
  prompt: string,
): Promise<TaskSummary | undefined> {
  const project = await devam.call('project.find', { folder: directory });
  if (!project) return undefined;
  const tasks = await devam.call('task.list', { project: project.id, part: 'recent', limit: latest });
  for (const task of tasks) {
    if (task.runs.some(({ turnCount, launch, standing }) => turnCount > 0 || launch || standing !== 'failed'))
      continue;
    if ((await devam.call('task.show', { task: task.number })).goal === prompt) return task;
  }
  return undefined;
}

/** In the same run while that has the same agent and still holds the prompt, and otherwise in a new one. */
export function startAgain(
  devam: Link,
  id: string,
  kept: TaskSummary,
  agent: string | undefined,
): Promise<Sent> {
  const last = kept.runs.at(-1);
  const request = { id, task: kept.number, run: last?.number };
  return last && last.queued > 0 && last.agent === (agent ?? last.agent)
    ? devam.call('run.continue', request)
    : devam.call('run.follow', { ...request, relation: 'retry', agent });
}
