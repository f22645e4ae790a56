import { spanOf } from './calendar';
import type { Context } from './context';
import { rank } from './finder/rank';
import { recentTasks, workedWithin } from './finder/recent-tasks';
import { is } from './words/mark';
import { markUp } from './words/mark-up';

/** The tasks that some words could mean, best first: by number, text, agent and time. No words list the recent. */
export function findTasks(words: string, context: Context, limit: number): number[] {
  const [sentence] = markUp(words, context);
  if (!sentence.marks.length)
    return recentTasks(context)
      .slice(0, limit)
      .map((card) => card.number);

  const { marks, language } = sentence;
  const numbered = marks.flatMap((mark) => {
    const isNumber =
      is(mark, 'taskNumber') || (/^\d/.test(mark.text) && marks.every((m) => is(m, 'number', 'task')));
    return (isNumber && context.tasks.cards.get(mark.value ?? NaN)) || [];
  });
  const text = marks.map((mark) => mark.agent ?? words.slice(mark.start, mark.end).slice(0, 200)).join(' ');
  const matched = rank(text, context, language).map((match) => match.card);
  const period = marks.find((mark) => mark.period)?.period;
  const span = period && spanOf(period.from, period.to, context.timeZone);
  const dated = span ? [...matched, ...recentTasks(context)].filter((card) => workedWithin(card, span)) : [];
  return [...new Set([...numbered, ...dated, ...matched])].slice(0, limit).map((card) => card.number);
}
