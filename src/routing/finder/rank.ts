import type { Language } from '../languages/language';
import { isStopWord, piecesOf, wordsOf, type RoutingContext, type TaskCard } from '../task-index';
import { lookUp, type Hits } from './look-up';

export interface Match {
  card: TaskCard;
  score: number;
  /** The share of the words that the task holds anywhere, rare words counting for more. */
  covered: number;
  /** How many words were looked for, how many it holds, and how many of those in a title. */
  sought: number;
  held: number;
  inTitle: number;
}

/** More than any question or picker shows. */
const mostMatches = 50;

/** The tasks that hold any of the words, best first. */
export function rank(text: string, context: RoutingContext, language: Language): Match[] {
  const words = weigh(text, context, language);
  const total = words.reduce((sum, word) => sum + word.weight, 0);
  const matches = new Map<number, Match>();
  for (const { weight, hits } of words)
    hits.forEach((hit, number) => {
      let match = matches.get(number);
      if (!match) {
        const card = context.tasks.cards.get(number);
        if (!card) return;
        match = { card, score: 0, covered: 0, sought: words.length, held: 0, inTitle: 0 };
        matches.set(number, match);
      }
      match.score += weight * hit.strength;
      match.covered += ((hit.isFaint ? 0.75 : 1) * weight) / total;
      match.held++;
      if (hit.inTitle) match.inTitle++;
    });
  const projectId = context.projectId ?? context.tasks.projectOf(context.focus ?? NaN);
  for (const match of matches.values())
    match.score *= (1 + match.covered) * prior(match.card, projectId, context);

  const ranked = [...matches.values()].sort(byScore).slice(0, mostMatches);
  const leaders = ranked.splice(0, 20);
  const pairs = pairsOf(text);
  for (const match of leaders) {
    const inOrder = pairsOf(match.card.title.slice(0, 300)).filter((pair) => pairs.includes(pair)).length;
    match.score *=
      1 +
      0.25 * shareOfTitle(match) ** 2 +
      (0.12 * Math.min(inOrder, pairs.length)) / Math.max(1, pairs.length);
  }
  return [...leaders.sort(byScore), ...ranked];
}

/** How much of the task's title the words account for. */
export function shareOfTitle({ card, inTitle }: Match): number {
  return Math.min(1, inTitle / Math.max(1, wordsOf(card.title.slice(0, 300)).length));
}

/** When a task was last worked on; 0 if never. */
export function lastActive(card: TaskCard): number {
  let last = 0;
  for (const run of card.runs) for (const time of run.times) last = Math.max(last, time);
  return last;
}

/** Neighbouring words, each cut to roughly its stem. */
function pairsOf(text: string): string[] {
  const starts = wordsOf(text).map((word) => word.slice(0, 4));
  return starts.slice(1).map((start, at) => `${starts[at] ?? ''} ${start}`);
}

const byScore = (a: Match, b: Match) => b.score - a.score || b.card.number - a.card.number;

const mostWords = 24;

function weigh(
  text: string,
  { tasks }: RoutingContext,
  language: Language,
): { weight: number; hits: Hits }[] {
  const pieces = piecesOf(text).slice(0, mostWords);
  const hits = pieces.map((word) => (isStopWord(word) ? undefined : lookUp(word, tasks, language)));
  // "Round trip" may be written "roundtrip", and a file's name says more than its parts do.
  for (let length = 2; length <= 3; length++)
    for (let from = 0; from + length <= pieces.length; from++) {
      const holders = tasks.holders(pieces.slice(from, from + length).join(''));
      for (let at = from; at < from + length && holders.size > 0; at++) {
        if (!hits[at]) continue;
        const raised = Object.assign(new Map(hits[at]), { count: hits[at]?.count ?? 0 });
        for (const [number, held] of holders) {
          const alone = raised.get(number);
          const strength = Math.max(alone?.strength ?? 0, Math.min(1.1, held / 100 + 0.3));
          raised.set(number, { strength, inTitle: alone?.inTitle ?? held === 100, isFaint: false });
        }
        hits[at] = raised;
      }
    }
  return hits
    .filter((each) => each !== undefined)
    .map((each) => ({ weight: Math.log(1 + tasks.cards.size / (each.count + 0.75)), hits: each }));
}

/** Work left for a month is half as likely to be meant. */
const halfLife = 30 * 86_400_000;
const byStatus = { open: 1, done: 0.85, archived: 0.7 };

/** A small boost for open, recent tasks in this project. It breaks ties, and seldom outweighs the words. */
function prior(card: TaskCard, projectId: string | undefined, { now, tasks }: RoutingContext): number {
  const recency = 0.5 ** (Math.max(0, now - lastActive(card)) / halfLife);
  const here = tasks.projectOf(card.number) === projectId;
  return byStatus[card.status] * (1 + 0.2 * recency) * (here ? 1.04 : 1);
}

/** The tasks that were last worked on, open ones first. */
export function recentTasks(
  { tasks }: RoutingContext,
  keep: (card: TaskCard) => boolean = () => true,
  limit = 8,
): TaskCard[] {
  const order = (a: TaskCard, b: TaskCard) =>
    Number(b.status === 'open') - Number(a.status === 'open') ||
    lastActive(b) - lastActive(a) ||
    b.number - a.number;
  const best: TaskCard[] = [];
  // Later tasks are mostly the more recent, so most of the others cost one comparison.
  for (const card of [...tasks.cards.values()].reverse()) {
    const last = best[limit - 1];
    if ((last && order(card, last) > 0) || !keep(card)) continue;
    best.splice(best.findLastIndex((other) => order(other, card) < 0) + 1, 0, card);
    best.length = Math.min(best.length, limit);
  }
  return best;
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
