import type { RecordOf } from '../../model/records';
import type { Run } from '../../model/run';
import type { Turn } from '../../model/turn';
import { newId } from '../../platform/ids';
import { readRun } from '../reading/run-state';
import { parts, type Draft, type Part } from './draft';
import type { EntryOf } from './tidy-log';

type Cut = Pick<EntryOf<'split'>, 'earlierId' | 'standIns'>;

/**
 * Leaves what came before `first` in the run's old task, as a run of its own with the old number. The later part keeps
 * the run's id, its process and its conversation, whose last words are on the new topic.
 */
export function cutRun(draft: Draft, run: Run, first: Turn, staying: Run[]): Cut {
  const earlier: Run = { ...run, id: newId(), totals: undefined };
  draft.amend('run', earlier);
  draft.amend('run', run, { totals: undefined });
  repoint(draft, staying, run, earlier);

  const turns = draft.partsOf('turn', run);
  const early = new Set(turns.filter(({ number }) => number < first.number).map(({ id }) => id));
  const latePaths = new Set(
    draft.partsOf('file', run).flatMap(({ turnId, path }) => (early.has(turnId) ? [] : path)),
  );
  const before = (time: number) => time < first.startedAt;
  const leave = <K extends Part>(kind: K, stays: (part: RecordOf<K>) => boolean) => {
    for (const part of draft.partsOf(kind, run).filter(stays)) draft.give(kind, part, earlier);
  };
  leave('turn', ({ id }) => early.has(id));
  leave('file', ({ turnId }) => early.has(turnId));
  leave('message', ({ turnId, state, sentAt }) =>
    turnId ? early.has(turnId) : state !== 'queued' && before(sentAt),
  );
  leave('approval', ({ state, askedAt }) => (state === 'resolved' || state === 'expired') && before(askedAt));
  leave('finding', ({ reviewerId, createdAt }) =>
    reviewerId ? staying.some(({ id }) => id === reviewerId) : before(createdAt),
  );
  leave(
    'revert',
    ({ createdAt, files }) => before(createdAt) || !files.some(({ path }) => latePaths.has(path)),
  );
  for (const turn of turns.filter(({ id }) => !early.has(id)))
    draft.amend('turn', turn, { number: turn.number - first.number + 1 });

  const standIns: Cut['standIns'] = [];
  const current = readRun(draft.store, run).session;
  for (const session of draft.partsOf('session', run)) {
    const held = turns.filter(({ sessionId }) => sessionId === session.id);
    const own = held.filter(({ id }) => early.has(id));
    if (own.length === 0) continue;
    if (own.length === held.length && session.id !== current?.id) {
      draft.give('session', session, earlier);
      continue;
    }
    // With no provider's id it can never be resumed, so no two runs hold one conversation.
    const { createdAt, openedAt } = session;
    const id = newId();
    draft.amend('session', {
      id,
      runId: earlier.id,
      state: 'stopped',
      createdAt,
      openedAt,
      endedAt: first.startedAt,
    });
    for (const turn of own) draft.amend('turn', turn, { sessionId: id });
    standIns.push({ id, of: session.id });
  }
  return { earlierId: earlier.id, standIns };
}

/** Makes one run of the two again, with the turns that either has had since, in order of time. `earlier` is not live. */
export function joinRuns(draft: Draft, earlier: Run, later: Run, { standIns }: Cut): void {
  const joined = { id: later.id, taskId: earlier.taskId };
  draft.amend('run', later, { number: earlier.number, totals: undefined });
  draft.remove('run', earlier.id);
  repoint(draft, draft.store.find('run', { taskId: earlier.taskId }), earlier, later);
  for (const { id } of standIns) draft.remove('session', id);
  for (const kind of parts) for (const part of draft.partsOf(kind, earlier)) draft.give(kind, part, joined);

  // The record takes a run's last turn for the one that may be running.
  const turns = [earlier, later].flatMap((run) =>
    draft.partsOf('turn', run).sort((a, b) => a.number - b.number),
  );
  const running = ({ state }: Turn) => Number(state === 'running');
  turns.sort((a, b) => running(a) - running(b) || a.startedAt - b.startedAt);
  turns.forEach((turn, index) => {
    const sessionId = standIns.find(({ id }) => id === turn.sessionId)?.of ?? turn.sessionId;
    draft.amend('turn', turn, { number: index + 1, sessionId });
  });

  const { launch, session } = readRun(draft.store, later);
  const rival = readRun(draft.store, earlier).session;
  if (launch && session && rival && rival.openedAt > session.openedAt)
    draft.amend('session', session, { openedAt: rival.openedAt + 1 });
}

function repoint(draft: Draft, runs: Run[], from: Run, to: Run): void {
  for (const run of runs) {
    if (run.follows?.runId === from.id)
      draft.amend('run', run, { follows: { ...run.follows, runId: to.id } });
  }
}
