import { DevamError } from '../../model/errors';
import type { Message } from '../../model/message';
import { put } from '../../store/change';
import { reopenFindings } from '../findings/send-findings';
import type { Held } from '../projects/open-project';
import { sendTo } from '../runs/continue-run';
import { dequeue, messageNamed } from '../runs/held-messages';
import type { Operation, Work } from '../work';
import { checkMessage } from './check-text';
import { withTask } from './with-task';

/** A keeper takes each id once, so the held message makes way for a new one. */
export const sendHeld: Operation<'message.send'> = async (work, input, visitor) => {
  const held = await work.projects.task(input.task);
  const { store } = held.project;
  const { id } = input;
  const repeated = store.get('message', id);
  const { state, runId, preamble, route, ...message } = repeated ?? messageNamed(held, input.message);
  if (!repeated && state !== 'held') throw new DevamError('conflict', `That message is ${state}, not held.`);
  if (input.text !== undefined) checkMessage(input.text);
  const words = { id, text: input.text ?? message.text, preamble, route };
  return sendTo(
    work,
    held,
    { run: store.get('run', runId)?.number, words, replaces: input.message },
    visitor,
  );
};

export const cancelMessage: Operation<'message.cancel'> = (work, { task, message: id }) =>
  withTask(work, task, async (held) => {
    if (messageNamed(held, id).state === 'cancelled') return;
    const message = await unsent(work, held, id);
    const because = 'You cancelled it.';
    held.project.commit(held.task, [
      put('message', { ...message, state: 'cancelled', because }),
      ...reopenFindings(held, message),
    ]);
  });

export const editMessage: Operation<'message.edit'> = (work, { task, message: id, text }) => {
  checkMessage(text);
  return withTask(work, task, async (held) => {
    const message = await unsent(work, held, id);
    const because = message.because ?? 'You edited it.';
    held.project.commit(held.task, [put('message', { ...message, text, state: 'held', because })]);
  });
};

/** A message that is held, or that was queued and no longer is. */
async function unsent(work: Work, held: Held, id: string): Promise<Message> {
  const message = (await dequeue(work, held, id)) ?? messageNamed(held, id);
  if (message.state === 'held') return message;
  throw new DevamError(
    'conflict',
    message.state === 'cancelled'
      ? 'That message was cancelled.'
      : 'That message has already gone to the agent. Interrupt the run to stop it.',
  );
}
