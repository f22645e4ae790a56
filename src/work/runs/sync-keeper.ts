import type { OutgoingMessage } from '../../keeper/operations';
import type { Message } from '../../model/message';
import { recordedAgent } from '../core/agents';
import type { OpenProject } from '../core/projects';
import type { Work } from '../core/work';
import { newsFor } from '../memory/news';
import { reminderOf } from '../memory/preambles';

/** Gives a run's keeper what the record holds for it: the news and the reminder, then the queue. Doing it twice is harmless. */
export async function syncKeeper(work: Work, project: OpenProject, runId: string): Promise<void> {
  const launch = project.store.first('launch', { runId });
  if (!launch) return;
  const keeper = await work.keepers.of(launch.id);
  const run = project.store.get('run', runId);
  const task = run && project.store.get('task', run.taskId);
  if (!task) return;
  const compacts = recordedAgent(project.entry(), run.agent).takesMessages === 'signals';
  const recorded = project.store.get('launch', launch.id)?.recorded ?? 0;
  const reminder = compacts ? { text: reminderOf({ project, task }), recorded } : undefined;
  await keeper.tell({ text: '', until: 0, ...newsFor(project, run), reminder });
  for (const message of queueOf(project, runId)) await keeper.send(forKeeper(message));
}

/** The messages of a run that no keeper has begun to deliver, oldest first. */
export function queueOf({ store }: OpenProject, runId: string): Message[] {
  return store.find('message', { runId, state: 'queued' }).filter(({ offeredAt }) => offeredAt === undefined);
}

export function forKeeper({ id, preamble, text }: Message): OutgoingMessage {
  if (!preamble) return { id, text };
  return { id, text: text ? `${preamble}\n\n${text}` : preamble, words: text };
}

/** Lets the task's live agents know of something that just happened to it. */
export function spreadNews(work: Work, project: OpenProject, taskId: string): Promise<unknown> {
  const launches = project.store.find('launch', { taskId });
  // One that has just ended is told when it is resumed.
  return Promise.allSettled(launches.map(({ runId }) => syncKeeper(work, project, runId)));
}
