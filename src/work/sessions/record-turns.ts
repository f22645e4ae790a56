import type { Turn } from '../../model/turn';
import { put } from '../../store/change';
import { refreshTotals } from '../diffs/totals';
import { findingsOfTurn } from '../findings/findings-of-turn';
import { spreadNews } from './catch-up';
import { underWay } from './record-messages';
import type { Recorder } from './recording';
import { turnWithFiles } from './turn-files';

export const recordTurnStarted: Recorder<'turn-started'> = (recording, { turnId, position }) => {
  const { project, task, run, launch, at } = recording;
  const [last] = project.store.pick('turn', ['number'], { runId: run.id }, { order: '-number', limit: 1 });
  const turn: Turn = {
    id: turnId,
    taskId: task.id,
    runId: run.id,
    sessionId: launch.sessionId,
    number: (last?.number ?? 0) + 1,
    state: 'running',
    startedAt: at,
    before: position,
    unseen: false,
  };
  const messages = underWay(recording).map((message) => put('message', { ...message, turnId }));
  return { changes: [put('turn', turn), ...messages] };
};

export const recordTurnProgress: Recorder<'turn-progress'> = (recording, { turnId, changes, active }) => {
  const { work, project, run } = recording;
  const turn = project.store.get('turn', turnId);
  if (!turn) return {};
  return {
    changes: turnWithFiles(recording, { ...turn, active }, changes),
    afterwards: () => refreshTotals(work, recording, run),
  };
};

export const recordTurnEnded: Recorder<'turn-ended'> = (
  recording,
  { turnId, outcome, position, changes, active },
) => {
  const { work, project, task, run, launch, at } = recording;
  const begun = project.store.get('turn', turnId);
  if (!begun) return {};
  // The person knows of a turn that they interrupted, watched, or that has no end but the one they gave it.
  const known =
    outcome.state === 'interrupted' ||
    launch.activity === 'unknown' ||
    work.audience.isWatched(task.number, run.number);
  const turn: Turn = {
    ...begun,
    ...outcome,
    endedAt: at,
    after: position,
    active,
    unseen: !known && task.status === 'open',
  };
  return {
    changes: [
      put('task', { ...task, touchedAt: Math.max(task.touchedAt, at) }),
      ...turnWithFiles(recording, turn, changes),
      ...findingsOfTurn(recording, run, turn),
    ],
    afterwards: () => Promise.all([refreshTotals(work, recording, run), spreadNews(work, project, task.id)]),
  };
};
