import path from 'node:path';
import type { Finding } from '../../model/finding';
import type { Run } from '../../model/run';
import type { Turn } from '../../model/turn';
import { isInside } from '../../platform/inside';
import { put, type Change } from '../../store/change';
import type { Held } from '../projects/open-project';
import { findingFormat, parseFindings, type Remark } from './parse-findings';

/**
 * What a reviewer's turn does to the findings. When it was asked for a review, an answer without structure is kept
 * whole as one finding; in mere conversation it is not. A review that reads as a list settles those that were sent.
 */
export function findingsOfTurn(held: Held, reviewer: Run, turn: Turn): Change[] {
  const { store } = held.project;
  const { taskId, answer } = turn;
  const authorId = reviewer.role === 'review' ? reviewer.follows?.runId : undefined;
  if (!authorId || turn.state !== 'completed' || !answer?.trim()) return [];

  const prompts = store.pick('message', ['preamble'], { runId: reviewer.id, turnId: turn.id });
  const asked = prompts.some(({ preamble }) => preamble?.includes(findingFormat));
  const listed = parseFindings(answer);
  const earlier = store.find('finding', { taskId, runId: authorId });
  const standing = earlier.filter(({ state }) => state === 'open' || state === 'dismissed');

  const found = (listed ?? (asked ? [{ text: answer }] : []))
    .map((remark) => placed(reviewer, remark))
    .filter((remark) => !standing.some((old) => old.path === remark.path && old.text === remark.text))
    .map((remark, index): Finding => {
      const ids = { id: `${turn.id}-${index}`, taskId, runId: authorId, reviewerId: reviewer.id };
      const anchor = anchorOf(held, reviewer, remark.path);
      return {
        ...remark,
        ...ids,
        anchor,
        state: 'open',
        ticked: false,
        createdAt: turn.endedAt ?? turn.startedAt,
      };
    });
  const settled = earlier
    .filter(({ state, reviewerId }) => asked && listed && state === 'sent' && reviewerId === reviewer.id)
    .map((old): Finding => ({ ...old, state: 'resolved' }));
  return [...settled, ...found].map((finding) => put('finding', finding));
}

/** Names a file inside the run's directory as diffs do. Any other path stays as written, and is never opened. */
export function placed({ directory }: Run, remark: Remark): Remark {
  const file = remark.path === undefined ? undefined : path.resolve(directory, remark.path);
  if (file === undefined || !isInside(directory, file)) return remark;
  return { ...remark, path: path.relative(directory, file).split(path.sep).join('/') };
}

/** The task's latest version of a file in the run's directory. Only the record is asked, never the disk. */
export function anchorOf(
  { project: { store }, task }: Held,
  run: Run,
  file: string | undefined,
): string | undefined {
  if (file === undefined) return undefined;
  const runId = store.pick('run', ['id'], { taskId: task.id, directory: run.directory }).map(({ id }) => id);
  return store.first('file', { runId, path: file }, { order: '-inserted' })?.after?.hash;
}
