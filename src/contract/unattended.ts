import { msg, type Phrase } from '../i18n/phrase';
import type { InputOf, OperationName } from './devam';
import type { CheckMark, TaskSummary } from './summaries';

export const checkLabels: Record<CheckMark['state'], Phrase> = {
  running: msg`checking`,
  passed: msg`check passed`,
  failed: msg`check failed`,
  stale: msg`check out of date`,
};

/** A button that calls one operation. Whoever presses it gives the request its id. */
export type Action<Label = Phrase> = {
  [Name in OperationName]: { label: Label; name: Name; input: Omit<InputOf<Name>, 'id'> };
}[OperationName];

/** What the person can do about a task that waits in the backlog or for its time, the likeliest first. */
export function waitingActions({ number: task, waiting }: TaskSummary): Action[] {
  const start: Action = { label: msg`Start now`, name: 'run.continue', input: { task } };
  const remove: Action = { label: msg`Delete schedule`, name: 'schedule.delete', input: { task } };
  switch (waiting?.state) {
    case undefined:
      return [];
    case 'proposed':
      return [
        { label: msg`Add to the backlog`, name: 'backlog.accept', input: { task } },
        { label: msg`Decline`, name: 'task.status', input: { task, status: 'archived' } },
      ];
    case 'scheduled':
      return [{ label: msg`Pause`, name: 'schedule.pause', input: { task, paused: true } }, remove];
    case 'paused':
      return [{ label: msg`Resume`, name: 'schedule.pause', input: { task, paused: false } }, remove];
    case 'held':
      if (waiting.after === undefined) return [start];
      return [{ label: msg`Stop waiting for #${waiting.after}`, name: 'backlog.after', input: { task } }];
    case 'written':
    case 'queued':
      return [start];
  }
}

export function isSchedule({ waiting }: TaskSummary): boolean {
  return waiting?.state === 'scheduled' || waiting?.state === 'paused';
}

/** A proposal or a held task goes nowhere until the person acts. */
export function awaitsDecision({ waiting }: TaskSummary): boolean {
  return waiting?.state === 'proposed' || waiting?.state === 'held';
}
