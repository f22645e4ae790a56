import { inSlices } from '../../changes/change-detector';
import { timeZoneOf, type Caller } from '../../contract/operations/callers';
import type { Period, Spent } from '../../contract/operations/transfer';
import { msg } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import { totalUsage, type Turn, type Usage } from '../../model/turn';
import { dayOf, spanOf } from '../../routing/calendar';
import type { Where } from '../../store/query';
import type { Store } from '../../store/store';
import { recordedAgent } from '../core/agents';
import type { Operation } from '../core/work';

const pageSize = 500;

export const reportUsage: Operation<'usage.report'> = async (work, input, { caller }) => {
  const { from, to } = input;
  const [startedAt, timeZone] = [spanFor(input, caller), timeZoneOf(caller)];
  const context = input.task === undefined ? undefined : await work.projects.task(input.task);
  const open = input.project ? [await work.projects.open(input.project)] : await work.projects.all();

  const total = nothing();
  const days = new Tally<{ day: string }>();
  const projects = new Tally<{ id: string; name: string }>();
  const agents = new Tally<{ agent: string; name: string }>();
  const tasks = new Tally<{ task: number; title: string }>();
  for (const project of open.filter(({ id }) => !context || id === context.project.id)) {
    const { id, store } = project;
    const entry = project.entry();
    // A run's turns mostly follow one another, so the last look-up usually serves.
    let owner: ReturnType<typeof ownerOf> | undefined;
    await inSlices(turnsIn(store, { startedAt, taskId: context?.task.id }), (turn) => {
      if (owner?.runId !== turn.runId) owner = ownerOf(store, turn);
      const { run, task } = owner;
      if (!run || !task) return;
      const [{ agent }, day] = [run, dayOf(turn.startedAt, timeZone)];
      const rows = [
        days.row(day, () => ({ day })),
        projects.row(id, () => ({ id, name: entry.name })),
        agents.row(agent, () => ({ agent, name: recordedAgent(entry, agent).name })),
        tasks.row(task.number, () => ({ task: task.number, title: task.title })),
      ];
      for (const row of [total, ...rows]) count(row, turn.usage);
    });
  }
  return {
    from,
    to,
    total,
    days: days.ranked().sort((a, b) => a.day.localeCompare(b.day)),
    projects: projects.ranked(),
    agents: agents.ranked(),
    tasks: tasks.ranked(),
  };
};

function* turnsIn(store: Store, where: Where<'turn'>) {
  for (let offset = 0; ; offset += pageSize) {
    const options = { order: 'startedAt', limit: pageSize, offset } as const;
    const page = store.pick('turn', ['taskId', 'runId', 'startedAt', 'usage'], where, options);
    yield* page;
    if (page.length < pageSize) return;
  }
}

function ownerOf(store: Store, { runId, taskId }: Pick<Turn, 'runId' | 'taskId'>) {
  const [run] = store.pick('run', ['agent'], { id: runId });
  const [task] = store.pick('task', ['number', 'title'], { id: taskId });
  return { runId, run, task };
}

const nothing = (): Spent => ({ turns: 0, reported: 0, priced: 0 });

function count(spent: Spent, usage: Usage | undefined): void {
  spent.turns++;
  if (usage) spent.reported++;
  if (usage?.costUsd !== undefined) spent.priced++;
  spent.usage = totalUsage([spent, { usage }]);
}

/** One way of dividing the turns. */
class Tally<Label> {
  private readonly rows = new Map<string | number, Label & Spent>();

  row(key: string | number, label: () => Label): Spent {
    const row = this.rows.get(key) ?? { ...label(), ...nothing() };
    this.rows.set(key, row);
    return row;
  }

  ranked(): (Label & Spent)[] {
    const tokens = ({ usage }: Spent) => (usage ? usage.input + usage.output : 0);
    return [...this.rows.values()].sort((a, b) => tokens(b) - tokens(a));
  }
}

export interface Span {
  from: number;
  before: number;
}

/** The instants that the caller's days cover. */
export function spanFor({ from, to }: Period, caller: Caller): Span {
  if (from && to && from > to)
    throw new DevamError(
      'bad-input',
      msg`The period starts on ${from}, after its end on ${to}. Swap the two.`,
    );
  // No record is outside these days, and the calendar does not reach to the ends of what a date can name.
  const within = (day: string) => (day < '1970' ? '1970-01-01' : day > '9000' ? '9000-01-01' : day);
  return spanOf(within(from ?? '0'), within(to ?? '9999'), timeZoneOf(caller));
}
