import { msg } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import type { Message } from '../../model/message';
import { put } from '../../store/change';
import { checkMessage } from '../core/check-text';
import type { TaskContext } from '../core/projects';
import { withTask } from '../core/task-state';
import type { Operation, Work } from '../core/work';
import { reopenFindings } from '../review/send-findings';
import { sendTo } from '../runs/continue-run';
import { dequeue, messageNamed } from '../runs/messages';

/** A keeper takes each id once, so the message makes way for a new one. One that was queued keeps its place. */
export const sendHeld: Operation<'message.send'> = async (work, input, connection) => {
  const context = await work.projects.task(input.task);
  const { store } = context.project;
  const { id, text } = input;
  if (text !== undefined) checkMessage(text);
  const repeated = store.get('message', id);
  const wasQueued = !repeated && messageNamed(context, input.message).state === 'queued';
  const message =
    repeated ??
    (await withTask(work, input.task, async () => {
      // If the new one is refused, this one is still there, held.
      const held = await unsent(work, context, input.message);
      context.project.commit(context.task, [put('message', held)]);
      return held;
    }));
  const { runId, preamble, route, attachments, position, sentAt } = message;
  const place = wasQueued ? (position ?? sentAt) : undefined;
  const words = { id, text: text ?? message.text, preamble, route, attachments, position: place };
  const run = store.get('run', runId)?.number;
  return sendTo(work, context, { run, words, now: input.now, replaces: input.message }, connection);
};

export const cancelMessage: Operation<'message.cancel'> = (work, { task, message: id }) =>
  withTask(work, task, async (context) => {
    if (messageNamed(context, id).state === 'cancelled') return;
    const message = await unsent(work, context, id);
    const because = String(msg`You cancelled it.`);
    context.project.commit(context.task, [
      put('message', { ...message, state: 'cancelled', because }),
      ...reopenFindings(context, message),
    ]);
  });

export const editMessage: Operation<'message.edit'> = (work, { task, message: id, text }, { caller }) => {
  checkMessage(text);
  return withTask(work, task, async (context) => {
    const message = await unsent(work, context, id);
    // With this reason it waits for the person, even if a usage limit had held it.
    const because = String(msg`You edited it.`);
    const words = { text, command: undefined, fromRun: caller.insideRun || undefined };
    context.project.commit(context.task, [put('message', { ...message, ...words, state: 'held', because })]);
  });
};

/** A message that is held, or that was queued and no longer is. */
async function unsent(work: Work, context: TaskContext, id: string): Promise<Message> {
  const message = (await dequeue(work, context, id)) ?? messageNamed(context, id);
  if (message.state === 'held') return message;
  throw new DevamError(
    'conflict',
    message.state === 'cancelled'
      ? msg`That message was cancelled.`
      : msg`That message has already gone to the agent. Interrupt the run to stop it.`,
  );
}
