import type { Run } from '../../model/run';
import type { Task } from '../../model/task';
import { parts, type Draft } from './draft';

/** The number that each run had, by its id. */
export type RunNumbers = Record<string, number>;

export function numbersOf(runs: Run[]): RunNumbers {
  return Object.fromEntries(runs.map(({ id, number }) => [id, number]));
}

/**
 * Moves runs, with all that belongs to them, to the task `to`. Each gets its `wanted` number there if that is free, and
 * otherwise the next. The runs that stay keep theirs.
 */
export function handOver(draft: Draft, runs: Run[], to: Task, wanted: RunNumbers = {}): void {
  const taken = new Set(draft.store.pick('run', ['number'], { taskId: to.id }).map(({ number }) => number));
  let last = Math.max(0, ...taken, ...Object.values(wanted));
  for (const run of runs) {
    const own = Object.hasOwn(wanted, run.id) ? wanted[run.id] : undefined;
    draft.amend('run', run, { taskId: to.id, number: own && !taken.has(own) ? own : ++last });
    for (const kind of parts.filter((each) => each !== 'session'))
      for (const part of draft.partsOf(kind, run)) draft.amend(kind, part, { taskId: to.id });
  }
}

/** The `chosen` runs, and those that follow one of them and `go` too, in the order of `runs`. By default, reviews do. */
export function withFollowers(
  runs: Run[],
  chosen: string[],
  go = (run: Run) => run.role === 'review',
): Run[] {
  const going = new Set(chosen);
  for (const id of going) {
    for (const run of runs) if (run.follows?.runId === id && go(run)) going.add(run.id);
  }
  return runs.filter(({ id }) => going.has(id));
}

/** A task that open work comes to is open. */
export function receive(draft: Draft, to: Task, from: Task, at: number): void {
  draft.amend('task', to, {
    touchedAt: at,
    ...(from.status === 'open' && { status: 'open', closedAt: undefined }),
  });
}
