import { DevamError } from '../../model/errors';
import type { Message } from '../../model/message';
import { put } from '../../store/change';
import type { Held } from '../projects/open-project';
import { withTask } from '../tasks/with-task';
import type { Operation, Work } from '../work';

export const cancelMessage: Operation<'message.cancel'> = (work, { task, message: id }) =>
  withTask(work, task, async (held) => {
    const message = held.project.store.get('message', id);
    if (message?.taskId !== held.task.id)
      throw new DevamError('not-found', `Task #${task} has no such message.`);
    if (message.state === 'cancelled' || (await takeBack(work, held, message, 'You cancelled it.'))) return;
    throw new DevamError(
      'conflict',
      'That message has already gone to the agent. Interrupt the run to stop it.',
    );
  });

/** False when it is too late. The keeper has the last word, since it is the one that delivers. */
export async function takeBack(
  work: Work,
  { project, task }: Held,
  message: Message,
  because: string,
): Promise<boolean> {
  if (message.state !== 'queued' || message.offeredAt !== undefined) return false;
  const launch = project.store.first('launch', { runId: message.runId });
  if (launch && !(await (await work.keepers.of(launch.id)).cancel(message.id))) return false;
  project.commit(task, [put('message', { ...message, state: 'cancelled', because })]);
  return true;
}
