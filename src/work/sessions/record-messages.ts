import type { Message } from '../../model/message';
import { withGoal } from '../../model/title';
import { put } from '../../store/change';
import { moveFocus } from '../tasks/focus';
import { seenChanges } from '../tasks/mark-seen';
import type { Effect, Recorder, Recording } from './recording';

const untouched = { offeredAt: undefined, turnId: undefined };

export const recordTyped: Recorder<'typed'> = (recording, { messageId, text }) => {
  const { work, task, run, at } = recording;
  const message: Message = {
    id: messageId,
    taskId: task.id,
    runId: run.id,
    channel: 'terminal',
    text,
    state: 'delivered',
    sentAt: at,
    turnId: runningTurnId(recording),
  };
  return {
    changes: [
      put('message', message),
      put('task', { ...withGoal(task, text), touchedAt: at }),
      ...seenChanges(recording, [run]),
    ],
    afterwards: () => moveFocus(work, task, run, at),
  };
};

export const recordOffered: Recorder<'offered'> = (recording, { messageId }) =>
  amend(recording, messageId, () => ({ offeredAt: recording.at }));

export const recordWithdrawn: Recorder<'withdrawn'> = (recording, { messageId }) =>
  amend(recording, messageId, () => untouched);

export const recordHeld: Recorder<'held'> = (recording, { messageId, because }) => {
  const { work, project, run } = recording;
  const message = project.store.get('message', messageId);
  if (message?.state !== 'queued') return {};
  const changes = [put('message', { ...message, ...untouched, state: 'held', because })];
  // Only a refusal holds a message that is still offered. A failed turn has a notice of its own.
  if (message.offeredAt === undefined) return { changes };
  const afterwards = () => work.notices.tell(recording, run, (say) => `${say.refused} ${because}`);
  return { changes, afterwards };
};

export const recordDelivered: Recorder<'delivered'> = (recording, { messageId }) =>
  amend(recording, messageId, ({ turnId }) => ({
    state: 'delivered',
    turnId: runningTurnId(recording) ?? turnId,
  }));

export const recordUnconfirmed: Recorder<'unconfirmed'> = (recording, { messageId, because }) => {
  const { work, run, launch } = recording;
  const effect = amend(recording, messageId, () => ({ state: 'unconfirmed', because }));
  // An agent without signals never confirms, and its run already says so.
  if (launch.activity === 'unknown') return effect;
  const afterwards = () => work.notices.tell(recording, run, (say) => `${say.unconfirmed} ${because}`);
  return { ...effect, afterwards };
};

export const recordTold: Recorder<'told'> = ({ run }, { until }) => ({
  changes: [put('run', { ...run, toldUntil: Math.max(run.toldUntil, until) })],
});

/** The messages that a keeper has begun to deliver, and has said no more about. */
export function underWay({ project, run }: Recording): Message[] {
  const queued = project.store.find('message', { runId: run.id, state: 'queued' });
  return queued.filter(({ offeredAt }) => offeredAt !== undefined);
}

function amend({ project }: Recording, id: string, change: (message: Message) => Partial<Message>): Effect {
  const message = project.store.get('message', id);
  return message ? { changes: [put('message', { ...message, ...change(message) })] } : {};
}

function runningTurnId({ project, run }: Recording): string | undefined {
  return project.store.pick('turn', ['id'], { runId: run.id, state: 'running' })[0]?.id;
}
