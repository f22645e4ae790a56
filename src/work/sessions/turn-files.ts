import path from 'node:path';
import type { FileChange, Mark, TurnChanges } from '../../model/file-change';
import type { Turn } from '../../model/turn';
import { put, remove, type Change } from '../../store/change';
import { recordedAgent } from '../projects/agents';
import type { Recording } from './recording';

/** Replaces a turn's files, marking those that someone else may have had a hand in. */
export function turnFiles(recording: Recording, turn: Turn, changes: TurnChanges): Change[] {
  const { work, project, run, at } = recording;
  // A reviewer cannot write, so whatever changed while it read is someone else's.
  if (run.role === 'review') return [];

  const files = 'files' in changes ? changes.files : [];
  const isOwnWork = recordedAgent(project.entry(), run.agent).takesMessages === 'notes';
  const saved = isOwnWork ? new Set() : work.saves.between(turn.startedAt, at);
  const others = overlappingTurns(recording, turn);
  const marksOf = (file: FileChange): Mark[] => [
    ...(saved.has(path.join(run.directory, file.path)) ? (['person'] as const) : []),
    ...(others.length > 0 ? (['overlap'] as const) : []),
  ];
  const owner = { taskId: turn.taskId, runId: turn.runId, turnId: turn.id };
  // With no owner running, the other turn's end may have been recorded before this one's start was known.
  const unmarked = project.store
    .find('file', { turnId: others })
    .filter(({ marks }) => !marks.includes('overlap'));

  return [
    ...project.store.pick('file', ['id'], { turnId: turn.id }).map(({ id }) => remove('file', id)),
    ...files.map((file, index) =>
      put('file', { ...marked(file, marksOf(file)), ...owner, id: `${turn.id}-${index}` }),
    ),
    ...unmarked.map((file) => put('file', marked(file, ['overlap']))),
  ];
}

/** The turns of other writing runs that were under way in the same directory at the same time. */
function overlappingTurns({ project: { store }, run, at }: Recording, turn: Turn): string[] {
  const fields = ['id', 'runId', 'startedAt'] as const;
  const concurrent = [
    ...store.pick('turn', fields, { state: 'running' }),
    ...store.pick('turn', fields, { endedAt: { from: turn.startedAt + 1 } }),
  ];
  return concurrent.flatMap(({ id, runId, startedAt }) => {
    const other = runId !== run.id && startedAt < at ? store.get('run', runId) : undefined;
    return other?.role === 'work' && other.directory === run.directory ? [id] : [];
  });
}

function marked<File extends FileChange>(file: File, marks: Mark[]): File {
  return { ...file, marks: [...new Set([...file.marks, ...marks])] };
}
