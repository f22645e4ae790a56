import type { Devam } from './devam';
import { Need, type Overview, type TaskSummary } from './summaries';

/** A project shows the latest tasks with each kind of need, up to this many. Older ones appear as those are cleared. */
export const mostOfAKind = 100;

/**
 * The overview after a `changed` event that names `changed`, at the cost of those tasks alone. With no overview yet, or
 * no tasks named, it is read whole, and `tasks` is absent. Make one call at a time.
 */
export async function nextOverview(
  devam: Pick<Devam, 'call'>,
  shown: Overview | undefined,
  changed: number[] | undefined,
): Promise<{ overview: Overview; tasks?: TaskSummary[] }> {
  if (!shown || !changed) return { overview: await devam.call('overview', {}) };
  const { tasks, ...rest } = await devam.call('overview.update', { tasks: changed });
  const others = [...shown.needsYou, ...shown.live].filter(({ number }) => !changed.includes(number));
  const lists = listsOf([...new Map([...others, ...tasks].map((task) => [task.number, task])).values()]);
  const makesRoom = shown.needsYou.length >= mostOfAKind && lists.needsYou.length < shown.needsYou.length;
  return { overview: makesRoom ? await devam.call('overview', {}) : { ...rest, ...lists }, tasks };
}

type Urgency = Pick<Need, 'kind' | 'since'>;

/** The overview's two lists, from the tasks that may belong in them. */
export function listsOf<Task extends { number: number; need?: Urgency; runs: { launch?: string }[] }>(
  tasks: Task[],
): { needsYou: Task[]; live: Task[] } {
  const inOrder = tasks.toSorted((a, b) => a.number - b.number);
  const needs = inOrder.flatMap((task) => (task.need ? [{ task, need: task.need }] : []));
  return {
    needsYou: needs.sort((a, b) => byUrgency(a.need, b.need)).map(({ task }) => task),
    live: inOrder.filter(({ runs }) => runs.some(({ launch }) => launch)),
  };
}

/** Sorts the more pressing first, and among equals what has waited longest. */
export function byUrgency(a: Urgency, b: Urgency): number {
  const rank = ({ kind }: Urgency) => Need.shape.kind.options.indexOf(kind);
  return rank(a) - rank(b) || a.since - b.since;
}
