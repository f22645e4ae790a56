import { definitionOf, offerOf } from '../../agents/registry';
import type { Caller } from '../../contract/operations/callers';
import { msg, type Phrase } from '../../i18n/phrase';
import type { AgentTraits } from '../../model/agent';
import { DevamError } from '../../model/errors';
import { limits } from '../../model/limits';
import { inQueueOrder, parseCommand, type Message, type Upload } from '../../model/message';
import type { Run } from '../../model/run';
import { withGoal } from '../../model/task';
import { put, type Change } from '../../store/change';
import { saveUploads } from '../core/attachments';
import { describeHeld } from '../core/need';
import type { TaskContext } from '../core/projects';
import { currentRun } from '../core/run-state';
import { seenChanges, touched, withTask } from '../core/task-state';
import type { Operation, Work } from '../core/work';
import { queueOf, syncKeeper } from './sync-keeper';

/** The `route` of a message that is only a brief. */
export const briefRoute = String(msg`the brief`);

/** What is to be sent, under the caller's id. */
export type OutgoingMessage = Pick<
  Message,
  'id' | 'text' | 'preamble' | 'route' | 'attachments' | 'command' | 'now' | 'position'
> & {
  /** Files that `prepareMessage` has yet to turn into `attachments`. */
  uploads?: Upload[];
  /** Committed with the message, or not at all. */
  along?: Change[];
};

/** Saves a message's files and tells a command from text. It throws, before anything starts, for what the agent cannot take. */
export async function prepareMessage(
  { project }: Pick<TaskContext, 'project'>,
  {
    agent,
    directory,
    words: { uploads = [], ...words },
  }: { agent: AgentTraits; directory: string; words: OutgoingMessage },
  { insideRun }: Caller,
): Promise<OutgoingMessage> {
  const entry = project.entry();
  const attachments = [...(words.attachments ?? []), ...(await saveUploads(project, uploads))];
  const lost = attachments.find(({ hash }) => !project.contents.has(hash));
  if (lost) throw new DevamError('not-found', msg`The saved copy of ${lost.name} is gone. Attach it again.`);
  if (attachments.some(({ type }) => !definitionOf(agent.id, entry.settings).parts.includes(type)))
    throw new DevamError(
      'bad-input',
      msg`${agent.name} takes no attachments, so nothing was sent. Name the file's path instead.`,
    );
  if (words.now && agent.takesMessages !== 'signals')
    throw new DevamError(
      'bad-input',
      msg`${agent.name} cannot be sent a message during its turn. Queue it instead.`,
    );

  const name = words.preamble === undefined ? parseCommand(words.text)?.name : undefined;
  const isOffered = async (fresh: boolean) => {
    const { commands } = await offerOf(agent.id, entry.settings, {
      directory,
      environment: await project.environment(),
      fresh,
    });
    return commands.some((each) => each.name === name);
  };
  // The list is cached, and the command may have been written a moment ago.
  if (name === undefined || !((await isOffered(false)) || (await isOffered(true))))
    return { ...words, attachments: attachments.length > 0 ? attachments : undefined };

  // A command can run shell commands that its own file allows, with no approval.
  if (insideRun) throw new DevamError('refused', msg`An agent cannot run /${name} through Devam.`);
  if (attachments.length > 0)
    throw new DevamError(
      'bad-input',
      msg`/${name} is a command, which takes no attachments. Send them in a message of their own.`,
    );
  return { ...words, command: true, now: undefined };
}

export const moveMessage: Operation<'message.move'> = (work, { task, message: id, before }) =>
  withTask(work, task, async (context) => {
    const { project } = context;
    const { runId } = messageNamed(context, id);
    const queue = queueOf(project, runId);
    const [moved, next] = [id, before].map((wanted) => queue.find((each) => each.id === wanted));
    if (!moved || (before !== undefined && !next))
      throw new DevamError('conflict', msg`That message is no longer in the queue.`);
    if (moved === next) return;

    const order = queue.filter((each) => each !== moved);
    order.splice(next ? order.indexOf(next) : order.length, 0, moved);
    // Counted from the front of the queue, they stay ahead of any message that is sent later.
    const first = Math.min(...queue.map(({ position, sentAt }) => position ?? sentAt)) - order.length;
    project.commit(
      context.task,
      order.map((message, at) => put('message', { ...message, position: first + at })),
    );
    await syncKeeper(work, project, runId);
  });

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

/** Holds what waits for a run, except a message that its agent is being handed just now. A wait for a usage limit ends too. */
export async function holdQueue(work: Work, context: TaskContext, run: Run, reason: Phrase): Promise<void> {
  const { project, task } = context;
  const stored = project.store.get('run', run.id);
  if (stored?.resumesAt) project.commit(task, [put('run', { ...stored, resumesAt: undefined })]);
  // Last first, so that no message overtakes one that was taken out before it.
  for (const { id } of project.store
    .find('message', { runId: run.id, state: 'queued' })
    .sort(inQueueOrder)
    .reverse()) {
    const message = await dequeue(work, context, id);
    if (!message) continue;
    const state = isOnlyDevams(message) ? 'cancelled' : 'held';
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

/** Devam can write a brief again, so a message with none of the person's words is not worth keeping. */
function isOnlyDevams({ id, runId, text, route, automatic = false }: Message): boolean {
  return text === '' && (automatic || id === runId || route === briefRoute);
}
