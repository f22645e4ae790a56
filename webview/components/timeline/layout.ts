import type { ApprovalSummary } from '../../../src/contract/summaries';
import type { MessageRecord, RunRecord, TaskRecord, TurnRecord } from '../../../src/contract/task-record';

/** One row of the timeline. */
export type Entry = { key: string; at: number; run: RunRecord } & (
  | { kind: 'run' }
  | { kind: 'turn'; turn: TurnRecord; approvals: ApprovalSummary[] }
  /** A message that no turn took: cancelled, noted or unconfirmed. */
  | { kind: 'message'; message: MessageRecord }
  | { kind: 'revert'; revert: TaskRecord['reverts'][number] }
);

/** A run's line, in rows counted from the oldest. It lasts until its last entry, or the last run that forks from it. */
export interface Track {
  run: RunRecord;
  lane: number;
  first: number;
  last: number;
}

export interface Layout {
  /** Oldest first. */
  entries: Entry[];
  tracks: Map<number, Track>;
  lanes: number;
}

/** Gives each run a lane, as a commit graph does: runs that overlap are side by side, and a free lane is used again. */
export function layOut(task: TaskRecord): Layout {
  const entries = task.runs.flatMap((run) => entriesOf(run, task)).sort((a, b) => a.at - b.at);
  const tracks = new Map<number, Track>();
  entries.forEach(({ kind, run }, row) => {
    if (kind === 'run') tracks.set(run.number, { run, lane: 0, first: row, last: row });
    const passing = [run.number, kind === 'run' ? run.follows?.run : undefined];
    for (const track of passing.map((number) => tracks.get(number ?? 0))) if (track) track.last = row;
  });

  const takenUntil: number[] = [];
  for (const track of tracks.values()) {
    // A turn is drawn where it began, so a run that is still at work would otherwise seem to have ended.
    if (track.run.turns.at(-1)?.state === 'running') track.last = entries.length;
    const free = takenUntil.findIndex((last) => last < track.first);
    track.lane = free === -1 ? takenUntil.length : free;
    takenUntil[track.lane] = track.last;
  }
  return { entries, tracks, lanes: takenUntil.length };
}

export function keyOf({ run, turn }: { run: number; turn?: number }): string {
  return turn === undefined ? `run-${run}` : `turn-${run}-${turn}`;
}

function entriesOf(run: RunRecord, task: TaskRecord): Entry[] {
  const answered = task.approvals.filter(
    (approval) => approval.run === run.number && ['resolved', 'expired'].includes(approval.state),
  );
  const turns = run.turns.map((turn): Entry => {
    const { number, startedAt, endedAt = Infinity } = turn;
    const approvals = answered.filter(({ askedAt }) => askedAt >= startedAt && askedAt <= endedAt);
    return {
      kind: 'turn',
      key: keyOf({ run: run.number, turn: number }),
      at: startedAt,
      run,
      turn,
      approvals,
    };
  });
  const messages = run.messages
    .filter(({ state }) => state !== 'queued' && state !== 'held')
    .map((message): Entry => ({
      kind: 'message',
      key: `message-${message.id}`,
      at: message.sentAt,
      run,
      message,
    }));
  const reverts = task.reverts
    .filter((revert) => revert.run === run.number)
    .map((revert): Entry => ({
      kind: 'revert',
      key: `revert-${revert.id}`,
      at: revert.createdAt,
      run,
      revert,
    }));

  const rest = [...turns, ...messages, ...reverts];
  const at = rest.reduce((earliest, entry) => Math.min(earliest, entry.at), run.createdAt);
  return [{ kind: 'run', key: keyOf({ run: run.number }), at, run }, ...rest];
}
