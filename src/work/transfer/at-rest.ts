import type { Bundle } from './project-format';

/** The task with nothing under way: no process came with it, and nothing in a file may be sent to an agent unasked. */
export function atRest(task: Bundle): Bundle {
  const because = 'It had not been delivered when the project was exported.';
  const changesMissing = 'The turn had not ended when the project was exported.';
  return {
    ...task,
    sessions: task.sessions.map((session) => ({
      ...session,
      watchedSince: undefined,
      ...((session.state === 'starting' || session.state === 'live') && {
        state: 'stopped',
        endedAt: Math.max(task.touchedAt, session.openedAt),
        ending: { reason: 'stopped' },
      }),
    })),
    messages: task.messages.map((message) =>
      message.state === 'queued'
        ? { ...message, state: message.offeredAt === undefined ? 'held' : 'unconfirmed', because }
        : message,
    ),
    turns: task.turns.map((turn) =>
      turn.state === 'running'
        ? { ...turn, state: 'interrupted', endedAt: turn.startedAt, changesMissing }
        : turn,
    ),
    approvals: task.approvals.map((approval) =>
      approval.state === 'pending' || approval.state === 'answer-sent'
        ? { ...approval, state: 'expired', answered: undefined }
        : approval,
    ),
  };
}
