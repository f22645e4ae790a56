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

/** A keeper takes each id once, so the held message makes way for a new one. */
export const sendHeld: Operation<'message.send'> = async (work, input, connection) => {
  const context = await work.projects.task(input.task);
  const { store } = context.project;
  const { id } = input;
  const repeated = store.get('message', id);
  const { state, runId, preamble, route, ...message } = repeated ?? messageNamed(context, input.message);
  if (!repeated && state !== 'held') throw new DevamError('conflict', msg`That message is not held.`);
  if (input.text !== undefined) checkMessage(input.text);
  const words = { id, text: input.text ?? message.text, preamble, route };
  return sendTo(
    work,
    context,
    { run: store.get('run', runId)?.number, words, replaces: input.message },
    connection,
  );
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

export const editMessage: Operation<'message.edit'> = (work, { task, message: id, text }) => {
  checkMessage(text);
  return withTask(work, task, async (context) => {
    const message = await unsent(work, context, id);
    const because = message.because ?? String(msg`You edited it.`);
    context.project.commit(context.task, [put('message', { ...message, text, state: 'held', because })]);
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
