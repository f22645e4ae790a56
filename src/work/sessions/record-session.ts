import type { Session } from '../../model/session';
import { retitled } from '../../model/title';
import { newId } from '../../platform/ids';
import { put } from '../../store/change';
import type { Recorder } from './recording';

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
