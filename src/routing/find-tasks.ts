import type { Context } from './context';
import { fold } from './fold';

export function findTasks(words: string, context: Context, limit: number): number[] {
  const found = [...context.tasks.cards.values()].filter((card) => fold(card.title).includes(fold(words)));
  return found.slice(0, limit).map((card) => card.number);
}
