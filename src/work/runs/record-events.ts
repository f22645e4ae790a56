import { msg } from '../../i18n/phrase';
import { messageOf } from '../../model/errors';
import type { KeeperEvent, NumberedEvent } from '../../model/keeper-event';
import { put, remove, type Change } from '../../store/change';
import { sweepIfDue } from '../changes/sweep-contents';
import type { OpenProject } from '../core/projects';
import type { Work } from '../core/work';
import { recordReport } from '../memory/reports';
import { recordTurnWithTranscript } from './conversation';
import { recordAsked, recordSettled } from './record-approvals';
import {
  offeredMessages,
  recordActivity,
  recordConversation,
  recordDelivered,
  recordHeld,
  recordMissing,
  recordOffered,
  recordTitle,
  recordTold,
  recordTyped,
  recordUnconfirmed,
  recordWithdrawn,
  type Effect,
  type Recorder,
  type Recording,
} from './record-session';
import { recordTurnProgress, recordTurnStarted } from './record-turns';
import { fallBackOnBrief } from './resume-run';
import { syncKeeper } from './sync-keeper';

/** An agent that fails this soon, its last checkpoint included, may never have read its command line. */
const atOnceMs = 5000;

/** Leaves nothing open that the keeper can no longer close. Messages that it never touched stay queued. */
const recordEnded: Recorder<'ended'> = (recording, { ending }) => {
  const { work, project, run, launch, at } = recording;
  const { store } = project;
  const session = store.get('session', launch.sessionId);
  const state = ending.reason === 'lost' ? 'lost' : 'stopped';
  const because = String(msg`The session ended while the message was being delivered.`);
  const pending = store.find('approval', { launchId: launch.id, state: ['pending', 'answer-sent'] });
  const unexpected = ending.reason === 'lost' || ending.reason === 'failed';
  return {
    changes: [
      ...(session ? [put('session', { ...session, state, endedAt: at, ending })] : []),
      ...offeredMessages(recording).map((message) =>
        put('message', { ...message, state: 'unconfirmed', because }),
      ),
      ...(ending.reason === 'failed' || ending.reason === 'forgotten' ? doubtFirstMessage(recording) : []),
      ...pending.map((approval) => put('approval', { ...approval, state: 'expired', answered: undefined })),
      ...closeLastTurn(recording, unexpected),
    ],
    launch: 'over',
    afterwards: () =>
      ending.reason === 'forgotten' ? fallBackOnBrief(work, recording, run) : sweepIfDue(work, project),
  };
};

/** With no signals, a message on the command line counts as delivered only because the agent was started. */
function doubtFirstMessage({ project: { store }, run, launch, at }: Recording): Change[] {
  if (launch.activity !== 'unknown' || at - launch.since > atOnceMs) return [];
  const openedAt = store.get('session', launch.sessionId)?.openedAt ?? at;
  const because = String(msg`The agent failed as soon as it was started.`);
  return store
    .find('message', { runId: run.id, state: 'delivered' })
    .filter(({ offeredAt = 0 }) => offeredAt >= openedAt)
    .map((message) => put('message', { ...message, state: 'unconfirmed', because }));
}

/** Work that was cut off without the person's asking is something that they have not seen. */
function closeLastTurn({ project, run, launch, at }: Recording, unexpected: boolean): Change[] {
  const turn = project.store.first('turn', { runId: run.id }, { order: '-number' });
  const busy = launch.activity === 'working' || launch.activity === 'waiting';
  if (turn?.state === 'running') {
    const changesMissing = String(msg`The turn's end was not seen.`);
    return [put('turn', { ...turn, state: 'interrupted', endedAt: at, changesMissing, unseen: unexpected })];
  }
  return turn?.state === 'interrupted' && busy && unexpected ? [put('turn', { ...turn, unseen: true })] : [];
}

const recorders: { [Type in KeeperEvent['type']]: Recorder<Type> } = {
  conversation: recordConversation,
  activity: recordActivity,
  missing: recordMissing,
  title: recordTitle,
  report: ({ project, run, at }, { report }) => ({ changes: recordReport(project, run, report, { at }) }),
  options: ({ work, project, run }, { options }) => ({
    changes: [put('run', { ...run, options })],
    afterwards: () => syncKeeper(work, project, run.id),
  }),
  gauges: ({ run, at }, { context = run.gauges?.context, windows = run.gauges?.windows }) => ({
    changes: [put('run', { ...run, gauges: { context, windows, at } })],
  }),
  typed: recordTyped,
  offered: recordOffered,
  withdrawn: recordWithdrawn,
  held: recordHeld,
  delivered: recordDelivered,
  unconfirmed: recordUnconfirmed,
  told: recordTold,
  'turn-started': recordTurnStarted,
  'turn-progress': recordTurnProgress,
  'turn-ended': recordTurnWithTranscript,
  asked: recordAsked,
  settled: recordSettled,
  ended: recordEnded,
};

/** Each event is committed together with its number, so whichever owner is handed it again passes over it. */
export function recordEvents(
  work: Work,
  project: OpenProject,
  launchId: string,
  events: NumberedEvent[],
): void {
  for (const { number, at, event } of events) {
    const launch = project.store.get('launch', launchId);
    const run = launch && project.store.get('run', launch.runId);
    const task = run && project.store.get('task', run.taskId);
    if (!task || number <= launch.recorded) continue;

    const record = recorders[event.type] as (recording: Recording, event: KeeperEvent) => Effect;
    const {
      changes = [],
      launch: next,
      afterwards,
    } = record({ work, project, task, run, launch, at }, event);
    project.commit(task, [
      ...changes,
      next === 'over' ? remove('launch', launchId) : put('launch', { ...launch, ...next, recorded: number }),
    ]);
    work.notices.consider({ project, task }, run);
    new Promise((resolve) => resolve(afterwards?.())).catch((error: unknown) => {
      work.options.log.warn(`After "${event.type}" of task ${task.number}: ${messageOf(error)}`);
    });
  }
}
