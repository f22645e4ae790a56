import { messageOf } from '../../model/errors';
import type { KeeperEvent, NumberedEvent } from '../../model/keeper-event';
import { put, remove } from '../../store/change';
import type { OpenProject } from '../projects/open-project';
import type { Work } from '../work';
import { recordAsked, recordSettled } from './record-approvals';
import { recordEnded } from './record-ending';
import {
  recordDelivered,
  recordHeld,
  recordOffered,
  recordTold,
  recordTyped,
  recordUnconfirmed,
  recordWithdrawn,
} from './record-messages';
import { recordActivity, recordConversation, recordMissing, recordTitle } from './record-session';
import { recordTurnEnded, recordTurnProgress, recordTurnStarted } from './record-turns';
import type { Effect, Recorder, Recording } from './recording';

const recorders: { [Type in KeeperEvent['type']]: Recorder<Type> } = {
  conversation: recordConversation,
  activity: recordActivity,
  missing: recordMissing,
  title: recordTitle,
  typed: recordTyped,
  offered: recordOffered,
  withdrawn: recordWithdrawn,
  held: recordHeld,
  delivered: recordDelivered,
  unconfirmed: recordUnconfirmed,
  told: recordTold,
  'turn-started': recordTurnStarted,
  'turn-progress': recordTurnProgress,
  'turn-ended': recordTurnEnded,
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
      work.setting.log.warn(`After "${event.type}" of task ${task.number}: ${messageOf(error)}`);
    });
  }
}
