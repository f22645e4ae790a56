import type { Language } from '../../contract/language';
import type { Run } from '../../model/run';
import type { Launch, Session } from '../../model/session';
import { standingOf, type Standing } from '../../model/standing';
import type { Turn } from '../../model/turn';
import type { Store } from '../../store/store';
import { needPhrases } from '../phrases/need-phrases';

const turnFields = ['id', 'number', 'state', 'unseen', 'failure', 'startedAt', 'endedAt', 'after'] as const;

/** What the record says of a run just now. */
export interface RunState {
  run: Run;
  launch: Launch | undefined;
  session: Session | undefined;
  lastTurn: Pick<Turn, (typeof turnFields)[number]> | undefined;
  queued: number;
  standing: Standing;
  since: number;
}

export function readRun(store: Store, run: Run): RunState {
  const runId = run.id;
  const launch = store.first('launch', { runId });
  const session = launch ? store.get('session', launch.sessionId) : currentSession(store, run);
  const [lastTurn] = store.pick('turn', [...turnFields], { runId }, { order: '-number', limit: 1 });
  const facts = { launch, session, lastTurn, queued: store.count('message', { runId, state: 'queued' }) };
  const watchedSince = launch ? undefined : session?.watchedSince;
  const standing = watchedSince === undefined ? standingOf(facts) : 'running';
  const atRest = standing === 'unread' || standing === 'idle' ? lastTurn?.endedAt : undefined;
  const since = atRest ?? launch?.since ?? watchedSince ?? session?.endedAt ?? run.createdAt;
  return { run, ...facts, standing, since };
}

function currentSession(store: Store, run: Run): Session | undefined {
  return store
    .find('session', { runId: run.id })
    .sort((a, b) => a.openedAt - b.openedAt)
    .at(-1);
}

/** Its agent runs outside Devam. */
export function isWatched({ standing, launch }: RunState): boolean {
  return standing === 'running' && !launch;
}

/** What a run waits for, or why it is not running. */
export function detailOf(state: RunState, language: Language): string | undefined {
  const { standing, launch, session, lastTurn } = state;
  if (isWatched(state)) return needPhrases[language].watched;
  if (standing === 'waiting') return launch?.waitingFor;
  if (standing === 'interrupted') return needPhrases[language].interrupted;
  if (standing !== 'failed') return undefined;
  return session?.ending?.reason === 'failed' ? session.ending.detail : lastTurn?.failure?.message;
}
