import type { InputOf } from '../../contract/devam';
import type { TaskRecord } from '../../contract/task-record';
import type { Approval } from '../../model/approval';
import type { Run } from '../../model/run';
import type { Turn } from '../../model/turn';
import type { Store } from '../../store/store';
import type { TaskContext } from '../core/projects';

export type TurnsWanted = NonNullable<InputOf<'task.show'>['turns']>;

/** The part of a task's record that grows with every turn. */
interface TurnWindow {
  turns: Turn[];
  approvals: Approval[];
  window?: TaskRecord['window'];
}

export function allTurns({ project: { store }, task: { id: taskId } }: TaskContext): TurnWindow {
  return {
    turns: store.find('turn', { taskId }, { order: 'number' }),
    approvals: store.find('approval', { taskId }),
  };
}

/** Every query here goes by an index, so the cost follows the turns that are returned. */
export function someTurns(context: TaskContext, runs: Run[], wanted: TurnsWanted): TurnWindow {
  const { store } = context.project;
  const taskId = context.task.id;
  const runId = runs.map(({ id }) => id);
  const starts = startsOf(context, runs, wanted);
  const [from, until] = [starts.at(-1), starts[0]];
  // Turns that started in the same millisecond stay together, so that a time can divide two pages.
  const inSpan =
    until === undefined ? [] : store.pick('turn', ['id'], { taskId, startedAt: { from, before: until + 1 } });
  const id = [...inSpan, ...runs.flatMap((run) => lastTurns(store, run))].map((turn) => turn.id);
  const turns = store.find('turn', { id }, { order: 'number' });

  const asked = [
    ...store.pick('approval', ['id'], { runId, state: ['pending', 'answer-sent'] }),
    ...turns.flatMap(({ startedAt, endedAt }) =>
      store.pick('approval', ['id'], {
        taskId,
        askedAt: { from: startedAt, before: endedAt && endedAt + 1 },
      }),
    ),
  ];
  const earlier = store.count('turn', { taskId, startedAt: { before: from ?? wanted.before } });
  return {
    turns,
    approvals: store.find('approval', { id: asked.map((approval) => approval.id) }),
    window: {
      from,
      until,
      earlier,
      later: store.count('turn', { taskId }) - earlier - inSpan.length,
      unseen: store.count('turn', { runId, unseen: true }) > 0,
    },
  };
}

/** When the wanted turns started, latest first. A turn that no longer exists stands for the newest. */
function startsOf({ project: { store }, task }: TaskContext, runs: Run[], wanted: TurnsWanted): number[] {
  const { limit, before, around } = wanted;
  const starts = (
    startedAt: { from?: number; before?: number },
    order: `${'' | '-'}startedAt`,
    most: number,
  ) =>
    store
      .pick('turn', ['startedAt'], { taskId: task.id, startedAt }, { order, limit: most })
      .map((turn) => turn.startedAt);
  const run = runs.find(({ number }) => number === around?.run);
  const [centre] = run ? store.pick('turn', ['startedAt'], { runId: run.id, number: around?.turn }) : [];
  if (!centre) return starts({ before }, '-startedAt', limit);
  const earlier = starts({ before: centre.startedAt }, '-startedAt', limit);
  const fromCentre = limit - Math.min(earlier.length, Math.floor(limit / 2));
  return [...starts({ from: centre.startedAt }, 'startedAt', fromCentre).reverse(), ...earlier].slice(
    0,
    limit,
  );
}

/** A run's last turn, and its last with an answer. */
function lastTurns(store: Store, { id: runId }: Run): Pick<Turn, 'id'>[] {
  const last = { order: '-number', limit: 1 } as const;
  return [{ runId }, { runId, answer: { from: '\x01' } }].flatMap((where) =>
    store.pick('turn', ['id'], where, last),
  );
}
