import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { digest, type PastTurn } from '../../agents/history/past-session';
import { msg } from '../../i18n/phrase';
import { totalUsage, type Turn } from '../../model/turn';
import { isInside } from '../../platform/paths';
import { put, type Change } from '../../store/change';
import type { Store } from '../../store/store';
import { withCost } from '../core/cost';

const noDiff = String(msg`The work was done outside Devam, so no checkpoint was taken and there is no diff.`);

/** Where a turn took place. */
export interface TurnLocation {
  providerId: string;
  directory: string;
  /** Files outside it, such as the agent's own plans, are not the project's. */
  checkout: string;
  /** Its agent may still be working on it. */
  open: boolean;
}

/** The same wherever the turn is moved to, so that it is never imported twice. */
export function turnId(providerId: string, { key }: PastTurn): string {
  return `${key}-${digest(providerId).slice(0, 8)}`;
}

/** The records of a turn that was read from a transcript. */
export function turnRecords(
  past: PastTurn,
  { taskId, runId, sessionId, number }: Pick<Turn, 'taskId' | 'runId' | 'sessionId' | 'number'>,
  { providerId, directory, checkout, open }: TurnLocation,
): Change[] {
  const id = turnId(providerId, past);
  const owner = { taskId, runId };
  const state = past.state ?? (open ? 'running' : 'interrupted');
  const turn: Turn = {
    id,
    ...owner,
    sessionId,
    number,
    state,
    startedAt: past.startedAt,
    endedAt: state === 'running' ? undefined : past.endedAt,
    answer: past.answer,
    failure: past.failure,
    usage: totalUsage(
      [...past.requests.values()].map((usage) => ({ usage: withCost(usage, past.startedAt) })),
    ),
    after: past.branch === undefined ? undefined : { branch: past.branch },
    changesMissing: noDiff,
    unseen: false,
  };
  const part = (index: number) => ({ id: `${id}-${index}`, ...owner, turnId: id });
  const touched = [...past.touched].map((file) => path.resolve(directory, file));
  const paths = [...new Set(touched)]
    .filter((file) => isInside(checkout, file))
    .map((file) => path.relative(directory, file).split(path.sep).join('/'));
  return [
    put('turn', turn),
    ...past.prompts.map(({ text, at }, index) =>
      put('message', { ...part(index), channel: 'terminal', text, state: 'delivered', sentAt: at }),
    ),
    ...paths.map((file, index) =>
      put('file', { ...part(index), path: file, binary: false, added: 0, removed: 0, marks: [] }),
    ),
  ];
}

/** Whether the store does not have exactly this already. */
export function differsFromStore(store: Store, change: Change): boolean {
  if (change.type !== 'put') return true;
  const stored = store.get(change.kind, change.record.id);
  return !isDeepStrictEqual(stored, JSON.parse(JSON.stringify(change.record)));
}
