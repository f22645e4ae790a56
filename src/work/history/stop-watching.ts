import type { Session } from '../../model/session';
import { put } from '../../store/change';
import type { OpenProject } from '../projects/open-project';

export function watchedSessions({ store }: OpenProject): Session[] {
  return store.find('session', { watchedSince: { from: 0 } });
}

/** Leaves a session at rest, when its transcript can or may no longer say how it ended. */
export function stopWatching(project: OpenProject, session: Session): void {
  const { store } = project;
  const run = store.get('run', session.runId);
  const open = store.find('turn', { runId: session.runId, sessionId: session.id, state: 'running' });
  project.commit(run && store.get('task', run.taskId), [
    put('session', { ...session, watchedSince: undefined }),
    ...open.map((turn) =>
      put('turn', { ...turn, state: 'interrupted', endedAt: Math.max(turn.startedAt, session.endedAt ?? 0) }),
    ),
  ]);
}
