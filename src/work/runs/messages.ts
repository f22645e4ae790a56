import type { Caller } from '../../contract/operations/callers';
import { msg, type Phrase } from '../../i18n/phrase';
import type { AgentTraits } from '../../model/agent';
import { DevamError } from '../../model/errors';
import { limits } from '../../model/limits';
import type { Message } from '../../model/message';
import type { Run } from '../../model/run';
import { withGoal } from '../../model/task';
import { put, type Change } from '../../store/change';
import { describeHeld } from '../core/need';
import type { TaskContext } from '../core/projects';
import { currentRun } from '../core/run-state';
import { seenChanges, touched } from '../core/task-state';
import type { Work } from '../core/work';

/** The `route` of a message that is only a brief. */
export const briefRoute = String(msg`the brief`);

/** What is to be sent, under the caller's id. */
export type OutgoingMessage = Pick<Message, 'id' | 'text' | 'preamble' | 'route'> & {
  /** Committed with the message, or not at all. */
  along?: Change[];
};

/** The changes that put `words` in a run's queue. Whoever writes to a run has seen what it last said. */
export function queueMessage(
  work: Work,
  context: TaskContext,
  { run, agent, words: { along = [], ...words } }: { run: Run; agent: AgentTraits; words: OutgoingMessage },
  { channel, insideRun }: Caller,
): Change[] {
  if (context.project.store.count('message', { runId: run.id, state: 'queued' }) >= limits.queueLength) {
    throw new DevamError(
      'too-large',
      msg`${limits.queueLength} messages already wait for ${agent.name}. Let it catch up, or cancel some.`,
    );
  }
  const sentAt = work.options.now();
  const state = agent.takesMessages === 'notes' ? 'noted' : 'queued';
  return [
    put('message', {
      ...words,
      taskId: run.taskId,
      runId: run.id,
      channel,
      fromRun: insideRun || undefined,
      state,
      sentAt,
    }),
    put('task', withGoal(touched(context, sentAt), words.text)),
    ...seenChanges(context, [run]),
    ...along,
  ];
}

/** Holds what waits for a run, except a message that its agent is being handed just now. */
export async function holdQueue(work: Work, context: TaskContext, run: Run, reason: Phrase): Promise<void> {
  const { project, task } = context;
  // Newest first, so that no message overtakes one that was taken out before it.
  for (const { id } of project.store.find('message', { runId: run.id, state: 'queued' }).reverse()) {
    const message = await dequeue(work, context, id);
    if (!message) continue;
    const state = isOnlyBrief(message) ? 'cancelled' : 'held';
    project.commit(task, [put('message', { ...message, state, because: String(reason) })]);
  }
}

/** Keeps words for a task's current run without sending them. */
export function holdWords(
  work: Work,
  context: TaskContext,
  words: Pick<Message, 'id' | 'text' | 'channel' | 'because'>,
): void {
  const { project, task } = context;
  const run = currentRun(context);
  if (!run || project.store.get('message', words.id)) return;
  const message = { ...words, taskId: task.id, runId: run.id, sentAt: work.options.now() };
  project.commit(task, [put('message', { ...message, state: 'held' })]);
}

/** Gives the held messages of a run to the one that takes over from it. */
export function passOnHeld({ project }: TaskContext, from: Run, toRunId: string): Change[] {
  return project.store.find('message', { runId: from.id, state: 'held' }).map((message) => {
    // A run's first message starts with a brief that was written for that run.
    const preamble = message.id === from.id ? undefined : message.preamble;
    return put('message', { ...message, runId: toRunId, preamble });
  });
}

/** Says how many of the task's messages are held, if any are. */
export function heldWarning({ project, task }: TaskContext): Phrase[] {
  const count = project.store.count('message', { taskId: task.id, state: 'held' });
  return count > 0 ? [describeHeld(count)] : [];
}

export function messageNamed({ project, task }: TaskContext, id: string): Message {
  const message = project.store.get('message', id);
  if (message?.taskId === task.id) return message;
  throw new DevamError(
    'not-found',
    msg`Task #${task.number} has no such message. It may have been sent since.`,
  );
}

/** Takes a message out of its keeper's queue, and returns it as held for the caller to commit. Nothing if it is too late. */
export async function dequeue(work: Work, context: TaskContext, id: string): Promise<Message | undefined> {
  const { state, runId } = messageNamed(context, id);
  if (state !== 'queued') return undefined;
  const launch = context.project.store.first('launch', { runId });
  if (launch && !(await (await work.keepers.of(launch.id)).cancel(id))) return undefined;
  return { ...messageNamed(context, id), state: 'held', offeredAt: undefined, turnId: undefined };
}

/** Devam can write a brief again, so one with none of the person's words is not worth keeping. */
function isOnlyBrief({ id, runId, text, route }: Message): boolean {
  return text === '' && (id === runId || route === briefRoute);
}
