import { joined, msg, recorded } from '../../i18n/phrase';
import type { KeeperEvent } from '../../model/keeper-event';
import type { Message } from '../../model/message';
import type { Run } from '../../model/run';
import type { Launch, Session } from '../../model/session';
import { retitled, withGoal } from '../../model/task';
import { newId } from '../../platform/ids';
import { put, type Change } from '../../store/change';
import type { TaskContext } from '../core/projects';
import { moveFocus, seenChanges } from '../core/task-state';
import type { Work } from '../core/work';
import { waitsOnlyOnRules } from './approval-rules';

/** Where and when one keeper event happened. */
export interface Recording extends TaskContext {
  work: Work;
  run: Run;
  launch: Launch;
  at: number;
}

/** What an event does: changes that are committed with its number, and what follows once they are durable. */
export interface Effect {
  changes?: Change[];
  launch?: Partial<Launch> | 'over';
  afterwards?: () => unknown;
}

export type Recorder<Type extends KeeperEvent['type']> = (
  recording: Recording,
  event: Extract<KeeperEvent, { type: Type }>,
) => Effect;

export const recordConversation: Recorder<'conversation'> = ({ project: { store }, launch, at }, event) => {
  const { providerId, configDirectory } = event;
  const { runId } = launch;
  const current = store.get('session', launch.sessionId);
  if (!current) return {};
  if (current.providerId === undefined || current.providerId === providerId) {
    return { changes: [put('session', { ...current, providerId, configDirectory })] };
  }

  const { id, createdAt } = store.first('session', { runId, providerId }) ?? { id: newId(), createdAt: at };
  const openedAt = Math.max(at, current.openedAt + 1);
  const next: Session = { id, runId, providerId, configDirectory, state: 'live', createdAt, openedAt };
  const left: Session = { ...current, state: 'stopped', endedAt: at, ending: { reason: 'cleared' } };
  return { changes: [put('session', left), put('session', next)], launch: { sessionId: id } };
};

export const recordActivity: Recorder<'activity'> = ({ project, launch, at }, { activity, waitingFor }) => {
  if (activity === 'waiting' && waitsOnlyOnRules(project, launch.id)) return {};
  const session = project.store.get('session', launch.sessionId);
  const cameAlive = session?.state === 'starting' && activity !== 'starting';
  return {
    changes: cameAlive ? [put('session', { ...session, state: 'live' })] : [],
    launch: { activity, waitingFor, since: activity === launch.activity ? launch.since : at },
  };
};

export const recordMissing: Recorder<'missing'> = (_recording, { signals }) => ({
  launch: { missing: signals },
});

/** Only the first run names the task: a reviewer's title is about the review. */
export const recordTitle: Recorder<'title'> = ({ task, run }, { title }) => {
  const named = retitled(task, title, 'agent');
  return task.titledBy === 'prompt' && !run.follows && named.title ? { changes: [put('task', named)] } : {};
};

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
  const afterwards = () =>
    work.notices.tell(
      recording,
      run,
      joined([msg`Your message was not taken, and is held.`, recorded(because)]),
    );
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
  const afterwards = () =>
    work.notices.tell(
      recording,
      run,
      joined([msg`Your message may not have arrived, and will not be sent again.`, recorded(because)]),
    );
  return { ...effect, afterwards };
};

export const recordTold: Recorder<'told'> = ({ run }, { until }) => ({
  changes: [put('run', { ...run, toldUntil: Math.max(run.toldUntil, until) })],
});

/** The messages that a keeper has begun to deliver, and has said no more about. */
export function offeredMessages({ project, run }: Recording): Message[] {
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
