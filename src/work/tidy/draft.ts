import { records, type Kind, type RecordOf } from '../../model/records';
import type { Run } from '../../model/run';
import type { Task } from '../../model/task';
import { put, remove, type Change } from '../../store/change';
import type { Where } from '../../store/query';
import { kinds } from '../../store/schema';
import type { Store } from '../../store/store';

/** The kinds whose records belong to one run. */
export type Part = { [K in Kind]: 'runId' extends keyof RecordOf<K> ? K : never }[Kind];
export const parts = kinds.filter((kind): kind is Part => 'runId' in records[kind].shape);

/** One commit in the making, in which a record may be amended more than once. Make and commit it with no `await` between. */
export class Draft {
  private readonly planned = new Map<string, Change>();

  constructor(readonly store: Store) {}

  get changes(): Change[] {
    return [...this.planned.values()];
  }

  amend<K extends Kind>(kind: K, record: RecordOf<K>, fields: Partial<RecordOf<K>> = {}): void {
    const key = `${kind} ${record.id}`;
    const earlier = this.planned.get(key);
    if (earlier?.type === 'remove') return;
    this.planned.set(key, put(kind, { ...record, ...earlier?.record, ...fields }));
  }

  remove(kind: Kind, id: string): void {
    this.planned.set(`${kind} ${id}`, remove(kind, id));
  }

  /** As the store has them, whatever this draft plans for them. */
  partsOf<K extends Part>(kind: K, { id, taskId }: Run): RecordOf<K>[] {
    const where = kind === 'session' ? { runId: id } : { runId: id, taskId };
    return this.store.find(kind, where as Where<K>);
  }

  /** Makes `part` one of the run `to`. */
  give(kind: Part, part: RecordOf<Part>, to: Pick<Run, 'id' | 'taskId'>): void {
    this.amend(kind, part, kind === 'session' ? { runId: to.id } : { runId: to.id, taskId: to.taskId });
  }
}

/** The number that each run had, by its id. */
type RunNumbers = Record<string, number>;

export function numbersOf(runs: Run[]): RunNumbers {
  return Object.fromEntries(runs.map(({ id, number }) => [id, number]));
}

/**
 * Moves runs, with all that belongs to them, to the task `to`. Each gets its `wanted` number there if that is free, and
 * otherwise the next. The runs that stay keep theirs.
 */
export function transferRuns(draft: Draft, runs: Run[], to: Task, wanted: RunNumbers = {}): void {
  const taken = new Set(draft.store.pick('run', ['number'], { taskId: to.id }).map(({ number }) => number));
  let last = Math.max(0, ...taken, ...Object.values(wanted));
  for (const run of runs) {
    const own = Object.hasOwn(wanted, run.id) ? wanted[run.id] : undefined;
    draft.amend('run', run, { taskId: to.id, number: own && !taken.has(own) ? own : ++last });
    for (const kind of parts.filter((each) => each !== 'session'))
      for (const part of draft.partsOf(kind, run)) draft.amend(kind, part, { taskId: to.id });
    carryGoalAmendments(draft, run, to);
  }
}

/**
 * In its own task, the message that states the goal is remembered as the goal. Elsewhere it is a line of its own. What the
 * person did to it must follow, or a move would bring back what they had forgotten.
 */
function carryGoalAmendments(draft: Draft, run: Run, to: Task): void {
  const from = draft.store.get('task', run.taskId);
  for (const message of draft.partsOf('message', run)) {
    let { amendment } = message;
    if (from && message.text === from.goal) amendment = from.amendment;
    else if (from?.amendment && message.text.startsWith(`${from.goal}\n\n`)) {
      const { forgotten, text } = from.amendment;
      const added = message.text.slice(from.goal.length);
      if (forgotten) amendment ??= { text: added.trim() };
      else if (text) amendment ??= { text: text + added };
    }
    draft.amend('message', message, { amendment });
    if (message.text === to.goal && amendment) draft.amend('task', to, { amendment });
  }
}

/** Moves the lines of memory that belong to a task and to none of its runs, and returns their ids. */
export function transferFacts(draft: Draft, from: Task, to: Task, where: Where<'fact'> = {}): string[] {
  const facts = draft.store.find('fact', { ...where, taskId: from.id, runId: null });
  for (const fact of facts) draft.amend('fact', fact, { taskId: to.id });
  return facts.map(({ id }) => id);
}

/** The `chosen` runs, with each run that follows one of them and passes `goesAlong`. In the order of `runs`. */
export function withFollowers(
  runs: Run[],
  chosen: string[],
  goesAlong = (run: Run) => run.role === 'review',
): Run[] {
  const going = new Set(chosen);
  for (const id of going) {
    for (const run of runs) if (run.follows?.runId === id && goesAlong(run)) going.add(run.id);
  }
  return runs.filter(({ id }) => going.has(id));
}

/** Reopens the receiving task if the work comes from an open one, and lets it write where that work did. */
export function touchReceiver(draft: Draft, to: Task, from: Task, at: number): void {
  draft.amend('task', to, {
    touchedAt: at,
    addDirs: from.addDirs ? [...new Set([...(to.addDirs ?? []), ...from.addDirs])] : to.addDirs,
    ...(from.status === 'open' && { status: 'open', closedAt: undefined }),
  });
}
