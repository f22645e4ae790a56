import { msg } from '../../i18n/phrase';
import { DevamError, messageOf } from '../../model/errors';
import type { Run } from '../../model/run';
import type { Session } from '../../model/session';
import { put } from '../../store/change';
import { recordedAgent } from '../core/agents';
import type { OpenProject, TaskContext } from '../core/projects';
import { readRun } from '../core/run-state';
import type { Work } from '../core/work';
import { TranscriptImporter } from './importer';
import { findTranscripts, histories, pastSessionOf, recordedConversation } from './transcripts';

/**
 * Call before a keeper is given a conversation. It refuses one that runs outside, and records what was done there:
 * from now until that keeper ends, the transcript's turns are taken to be the keeper's.
 */
export async function takeOver(work: Work, { project, task }: TaskContext, run: Run): Promise<void> {
  const { launch, session } = readRun(project.store, run);
  const history = histories.find(({ agent }) => agent === run.agent);
  if (launch || !history || !session?.providerId || !session.configDirectory) return;
  const { providerId, configDirectory } = session;
  const known = recordedConversation(project.store, providerId);
  if (!known || known.recordedUntil === Infinity) return;

  const warn = (error: unknown) =>
    work.options.log.warn(`Task ${task.number}'s transcript: ${messageOf(error)}`);
  const [found] =
    (await findTranscripts(history, configDirectory, (each) => each.providerId === providerId).catch(warn)) ??
    [];
  if (found?.running) {
    const { name } = recordedAgent(project.entry(), run.agent);
    throw new DevamError(
      'conflict',
      msg`#${task.number} is still running outside Devam, open in another ${name}, so nothing was sent. Quit that one, then continue.`,
    );
  }
  if (found && found.modifiedAt > known.recordedUntil && found.size !== known.imported?.size) {
    const past = pastSessionOf(found);
    await past.records.read();
    const importer = new TranscriptImporter(work, project);
    await importer.add({ found, past, current: false });
    await importer.finish();
  }
  const rest = project.store.get('session', session.id);
  if (rest?.watchedSince !== undefined) stopWatching(project, rest);
}

export function watchedSessions({ store }: OpenProject): Session[] {
  return store.find('session', { watchedSince: { from: 0 } });
}

/** Marks a session as no longer watched, and its unfinished turn as interrupted. */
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
