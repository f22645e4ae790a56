import type { Context } from '../context';
import type { TaskCard } from '../task-index';
import { lastActive } from './rank';

/** Tasks by when they were last worked on, open ones first. */
export function recentTasks({ tasks }: Context, keep: (card: TaskCard) => boolean = () => true): TaskCard[] {
  return [...tasks.cards.values()]
    .filter(keep)
    .map((card) => ({ card, open: Number(card.status === 'open'), last: lastActive(card) }))
    .sort((a, b) => b.open - a.open || b.last - a.last || b.card.number - a.card.number)
    .map(({ card }) => card);
}

export function workedWithin(card: TaskCard, span: { from: number; before: number }): boolean {
  return card.runs.some((run) => run.times.some((time) => time >= span.from && time < span.before));
}

export function workedOnBy(card: TaskCard | undefined, agent: string): boolean {
  return card?.runs.some((run) => run.agent === agent) ?? false;
}

export function lastWorkRun(card: TaskCard | undefined): TaskCard['runs'][number] | undefined {
  return card?.runs.findLast((run) => run.role === 'work');
}
