import type { Language } from '../../contract/language';
import { DevamError } from '../../model/errors';
import type { Message } from '../../model/message';
import type { Run } from '../../model/run';
import { put, type Change } from '../../store/change';
import { needPhrases } from '../phrases/need-phrases';
import type { Held } from '../projects/open-project';
import { currentRun } from '../reading/runs-of';
import type { Work } from '../work';

/** Holds what waits for a run, except a message that its agent is being handed just now. */
export async function holdQueue(work: Work, held: Held, run: Run, because: string): Promise<void> {
  const { project, task } = held;
  // Newest first, so that no message overtakes one that was taken out before it.
  for (const { id } of project.store.find('message', { runId: run.id, state: 'queued' }).reverse()) {
    const message = await dequeue(work, held, id);
    if (!message) continue;
    const state = isOnlyBrief(message) ? 'cancelled' : 'held';
    project.commit(task, [put('message', { ...message, state, because })]);
  }
}

/** Keeps words for a task's current run without sending them. */
export function holdWords(
  work: Work,
  held: Held,
  words: Pick<Message, 'id' | 'text' | 'channel' | 'because'>,
): void {
  const { project, task } = held;
  const run = currentRun(held);
  if (!run || project.store.get('message', words.id)) return;
  const message = { ...words, taskId: task.id, runId: run.id, sentAt: work.setting.now() };
  project.commit(task, [put('message', { ...message, state: 'held' })]);
}

/** Gives the held messages of a run to the one that takes over from it. */
export function passOnHeld({ project }: Held, from: Run, toRunId: string): Change[] {
  return project.store.find('message', { runId: from.id, state: 'held' }).map((message) => {
    // A run's first message starts with a brief that was written for that run.
    const preamble = message.id === from.id ? undefined : message.preamble;
    return put('message', { ...message, runId: toRunId, preamble });
  });
}

/** Says how many of the task's messages are held, if any are. */
export function heldWarning({ project, task }: Held, language: Language): string[] {
  const count = project.store.count('message', { taskId: task.id, state: 'held' });
  return count > 0 ? [needPhrases[language].held(count)] : [];
}

export function messageNamed({ project, task }: Held, id: string): Message {
  const message = project.store.get('message', id);
  if (message?.taskId === task.id) return message;
  throw new DevamError('not-found', `Task #${task.number} has no such message. It may have been sent since.`);
}

/** The message as held, not yet committed; nothing when it is too late. The keeper delivers, so it has the last word. */
export async function dequeue(work: Work, held: Held, id: string): Promise<Message | undefined> {
  const { state, runId } = messageNamed(held, id);
  if (state !== 'queued') return undefined;
  const launch = held.project.store.first('launch', { runId });
  if (launch && !(await (await work.keepers.of(launch.id)).cancel(id))) return undefined;
  return { ...messageNamed(held, id), state: 'held', offeredAt: undefined, turnId: undefined };
}

/** Devam can write a brief again, so one with none of the person's words is not worth keeping. */
function isOnlyBrief({ id, runId, text, route }: Message): boolean {
  return text === '' && (id === runId || route === 'the brief');
}
