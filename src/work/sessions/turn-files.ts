import type { FileChange, TurnChanges } from '../../model/file-change';
import type { Turn } from '../../model/turn';
import { put, remove, type Change } from '../../store/change';
import type { Recording } from './recording';

/** Records a turn together with its files, which replace those that it had. */
export function turnWithFiles({ project, run }: Recording, turn: Turn, changes: TurnChanges): Change[] {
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
