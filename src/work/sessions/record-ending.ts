import { put, type Change } from '../../store/change';
import { sweepNowAndThen } from '../projects/sweep-contents';
import { fallBackOnBrief } from '../runs/take-up';
import { underWay } from './record-messages';
import type { Recorder, Recording } from './recording';

/** An agent that fails this soon, its last checkpoint included, may never have read its command line. */
const atOnceMs = 5000;

/** Leaves nothing open that the keeper can no longer close. Messages that it never touched stay queued. */
export const recordEnded: Recorder<'ended'> = (recording, { ending }) => {
  const { work, project, run, launch, at } = recording;
  const { store } = project;
  const session = store.get('session', launch.sessionId);
  const state = ending.reason === 'lost' ? 'lost' : 'stopped';
  const because = 'The session ended while it was being delivered.';
  const asking = store.find('approval', { launchId: launch.id, state: ['pending', 'answer-sent'] });
  const unasked = ending.reason === 'lost' || ending.reason === 'failed';
  return {
    changes: [
      ...(session ? [put('session', { ...session, state, endedAt: at, ending })] : []),
      ...underWay(recording).map((message) => put('message', { ...message, state: 'unconfirmed', because })),
      ...(ending.reason === 'failed' || ending.reason === 'forgotten' ? doubtFirstMessage(recording) : []),
      ...asking.map((approval) => put('approval', { ...approval, state: 'expired', answered: undefined })),
      ...closeLastTurn(recording, unasked),
    ],
    launch: 'over',
    afterwards: () =>
      ending.reason === 'forgotten' ? fallBackOnBrief(work, recording, run) : sweepNowAndThen(work, project),
  };
};

/** With no signals, a message on the command line counts as delivered only because the agent was started. */
function doubtFirstMessage({ project: { store }, run, launch, at }: Recording): Change[] {
  if (launch.activity !== 'unknown' || at - launch.since > atOnceMs) return [];
  const openedAt = store.get('session', launch.sessionId)?.openedAt ?? at;
  const because = 'The agent failed as soon as it was started.';
  return store
    .find('message', { runId: run.id, state: 'delivered' })
    .filter(({ offeredAt = 0 }) => offeredAt >= openedAt)
    .map((message) => put('message', { ...message, state: 'unconfirmed', because }));
}

/** Work that was cut off without the person's asking is something that they have not seen. */
function closeLastTurn({ project, run, launch, at }: Recording, unasked: boolean): Change[] {
  const turn = project.store.first('turn', { runId: run.id }, { order: '-number' });
  const busy = launch.activity === 'working' || launch.activity === 'waiting';
  if (turn?.state === 'running') {
    const changesMissing = "The turn's end was not seen.";
    return [put('turn', { ...turn, state: 'interrupted', endedAt: at, changesMissing, unseen: unasked })];
  }
  return turn?.state === 'interrupted' && busy && unasked ? [put('turn', { ...turn, unseen: true })] : [];
}
