import type { FileChange, TurnChanges } from '../../model/file-change';
import type { Run } from '../../model/run';
import type { Turn } from '../../model/turn';
import { put, remove, type Change } from '../../store/change';
import { refreshTotals } from '../changes/totals';
import { withCost } from '../core/cost';
import { recordFindings } from '../findings/record-findings';
import { offeredMessages, type Recorder, type Recording } from './record-session';
import { spreadNews } from './sync-keeper';
import { timeToResume, waitForLimit } from './usage-limits';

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
  const messages = offeredMessages(recording).map((message) => put('message', { ...message, turnId }));
  // The person or the agent itself has gone on before the limit was to reset.
  const resumed = run.resumesAt === undefined ? [] : [put('run', { ...run, resumesAt: undefined })];
  return { changes: [put('turn', turn), ...messages, ...resumed] };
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
    work.connections.isWatched(task.number, run.number);
  const turn: Turn = {
    ...begun,
    ...outcome,
    usage: outcome.usage && withCost(outcome.usage, at),
    endedAt: at,
    after: position,
    active,
    unseen: !known && task.status === 'open',
  };
  const resumesAt = timeToResume(outcome.failure, at);
  const hadFiles = project.store.count('file', { turnId }) > 0;
  const check = mayHaveWritten(run, changes) && {
    checkedFiles: undefined,
    checkDue: project.entry().settings.check ? ('now' as const) : undefined,
  };
  return {
    changes: [
      ...(resumesAt !== undefined || check ? [put('run', { ...run, resumesAt, ...check })] : []),
      put('task', { ...task, touchedAt: Math.max(task.touchedAt, at) }),
      ...turnWithFiles(recording, turn, changes),
      ...recordFindings(recording, run, turn),
    ],
    afterwards() {
      waitForLimit(work, project, run.id);
      return Promise.all([
        (check || hadFiles) && refreshTotals(work, recording, run),
        spreadNews(work, project, task.id),
      ]);
    },
  };
};

function mayHaveWritten({ role }: Run, changes: TurnChanges): boolean {
  return (
    role === 'work' && ('missing' in changes || changes.files.length + (changes.earlier?.length ?? 0) > 0)
  );
}

/** Records a turn together with its files, which replace those that it had. */
function turnWithFiles({ project, run }: Recording, turn: Turn, changes: TurnChanges): Change[] {
  // A reviewer cannot write, so whatever changed while it read is someone else's.
  if (run.role === 'review') return [put('turn', turn)];

  const { files = [], directory, leftOut, earlier = [] } = 'files' in changes ? changes : {};
  const changesMissing = 'missing' in changes ? changes.missing : undefined;
  // A turn's files are in one directory. What it changed before it moved on becomes a turn of its own when it ends.
  const parts = turn.state === 'running' ? [] : earlier;
  const { taskId, runId, sessionId, startedAt, endedAt } = turn;
  const part = { taskId, runId, sessionId, startedAt, endedAt, state: 'completed', unseen: false } as const;
  return [
    ...project.store.pick('file', ['id'], { turnId: turn.id }).map(({ id }) => remove('file', id)),
    ...parts.flatMap(({ files, directory }, at) =>
      recorded({ ...part, id: `${turn.id}-part${at}`, number: turn.number + at, directory }, files),
    ),
    ...recorded({ ...turn, number: turn.number + parts.length, changesMissing, directory, leftOut }, files),
  ];
}

function recorded(turn: Turn, files: FileChange[]): Change[] {
  const owner = { taskId: turn.taskId, runId: turn.runId, turnId: turn.id };
  return [
    put('turn', turn),
    ...files.map((file, at) => put('file', { ...file, ...owner, id: `${turn.id}-${at}` })),
  ];
}
