import { spanOf } from '../calendar';
import { newTask } from '../decision';
import type { Language } from '../languages/language';
import type { RoutingContext, TaskCard } from '../task-index';
import { is, type Period } from '../words/mark';
import { markUp } from '../words/mark-up';
import { lastActive, rank, recentTasks, workedOnBy, workedWithin, type Match } from './rank';

export type Target = { candidates: number[]; match?: Match } & (
  | { task: number }
  | { task?: undefined; because: 'several-tasks' | 'no-such-task' | 'no-task' }
);

const mostCandidates = 8;

/** The task that is meant, or a question. */
export function resolve(mention: Mention, context: RoutingContext, language: Language): Target {
  const { number, name, period, author, pick, noun } = mention;
  if (number !== undefined) return context.tasks.cards.has(number) ? only(number) : ask('no-such-task', []);
  if (name !== undefined) return byName(rank(name, context, language), mention, context);

  if (context.focus === newTask && !period && !author && !pick) return only(newTask);
  const focus = context.tasks.cards.get(context.focus ?? NaN);
  const fits = filterOf(mention, context);
  const leavesFocus = pick === 'previous' && noun === 'task';
  if (focus && !leavesFocus && fits(focus)) return only(focus.number);

  const cards = recentTasks(context, (card) => card !== focus && fits(card));
  const [first, second] = cards;
  const isLatest = pick === 'latest' || pick === 'previous';
  if (!period && !author && pick !== 'failed' && !isLatest) return ask('no-task', cards);
  if (!first) return ask('no-such-task', []);
  const standsOut =
    !second || isLatest || second.status !== first.status || (!period && isDaysLater(first, second));
  return standsOut ? { task: first.number, candidates: numbers(cards) } : ask('several-tasks', cards);
}

function byName(matches: Match[], mention: Mention, context: RoutingContext): Target {
  const fits = filterOf({ ...mention, pick: undefined }, context);
  const close = matches.filter(({ covered, held }) => covered >= (held >= 2 ? 0.38 : 0.5));
  const fitting = close.filter((match) => fits(match.card));
  const [best, ...others] = fitting.length > 0 ? fitting : close;
  if (!best) return ask('no-such-task', matches.slice(0, mostCandidates).map(cardOf));

  // A word from outside the title does not outweigh the day or the agent that was named with it.
  if (fitting.length === 0 && best.inTitle === 0)
    return ask('several-tasks', [...recentTasks(context, fits), best.card]);

  const tied = [best, ...others.filter((other) => isNearTie(best, other))];
  const candidates = numbers([...new Set([...tied, ...matches.slice(0, mostCandidates)])].map(cardOf));
  // Words that the current task holds as well are about the current task, unless they are said to name one.
  const rivals = mention.noun === 'task' && best.inTitle > 0 ? [] : tied;
  const match =
    rivals.find(({ card }) => card.number === context.focus) ?? (tied.length === 1 ? best : undefined);
  return match
    ? { task: match.card.number, match, candidates }
    : { because: 'several-tasks', match: best, candidates };
}

/** When two tasks hold the same words in the same places, only a clear lead in recency or status settles it. */
function isNearTie(best: Match, other: Match): boolean {
  const sameEvidence = other.inTitle === best.inTitle && Math.abs(other.covered - best.covered) < 0.001;
  return other.score >= best.score * (sameEvidence ? 0.86 : 0.94);
}

function filterOf(
  { period, author, pick, noun }: Mention,
  { timeZone }: RoutingContext,
): (card: TaskCard) => boolean {
  const span = period && spanOf(period.from, period.to, timeZone);
  return (card) =>
    (!span || workedWithin(card, span)) &&
    (!author || workedOnBy(card, author)) &&
    (pick !== 'failed' || !noun || card.runs.at(-1)?.failed === true);
}

/** Of an agent's tasks, "what it was doing" is the latest, if the one before was on another working day. */
const isDaysLater = (a: TaskCard, b: TaskCard) => lastActive(a) - lastActive(b) > 36 * 3_600_000;

const only = (task: number): Target => ({ task, candidates: [task] });
const ask = (because: 'several-tasks' | 'no-such-task' | 'no-task', cards: TaskCard[]): Target => ({
  because,
  candidates: numbers(cards),
});
const numbers = (cards: TaskCard[]) => cards.slice(0, mostCandidates).map((card) => card.number);
const cardOf = (match: Match) => match.card;

/** How a request points at its task. With nothing set, it means the current one. */
export interface Mention {
  /** The describing words, as typed. */
  name?: string;
  /** What the person called it: "task", or something vaguer such as "one" or "bug". */
  noun?: 'task' | 'thing';
  number?: number;
  /** An agent that worked on it. */
  author?: string;
  period?: Period;
  pick?: 'latest' | 'previous' | 'failed';
}

/** The tasks that some words could mean, best first: by number, text, agent and time. No words list the recent. */
export function findTasks(words: string, context: RoutingContext, limit: number): number[] {
  const sentence = markUp(words, context);
  if (!sentence.marks.length) return recentTasks(context, undefined, limit).map((card) => card.number);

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
  const isThen = span && ((card: TaskCard) => workedWithin(card, span));
  const dated = isThen ? [...matched.filter(isThen), ...recentTasks(context, isThen, limit)] : [];
  return [...new Set([...numbered, ...dated, ...matched])].slice(0, limit).map((card) => card.number);
}
