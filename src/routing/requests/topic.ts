import type { Context } from '../context';
import { rank } from '../finder/rank';
import { resolve, type Target } from '../finder/resolve';
import { endsClause, has, is, isGlue, type Mark } from '../words/mark';
import type { Sentence } from '../words/mark-up';
import { givesOrder } from './gives-order';
import { mentionOf } from './mention-of';

/** "The routing task", "task 12" or "#12", wherever it stands among other words. */
export interface Topic {
  before: Mark[];
  noun: Mark;
  after: Mark[];
  target: Target;
}

/** The first task that `marks` name outright. Every word of the name must fit. */
export function topicIn(marks: Mark[], { text, language }: Sentence, context: Context): Topic | undefined {
  const at = marks.findIndex((mark) => is(mark, 'task', 'taskNumber'));
  const noun = marks[at];
  if (!noun) return undefined;
  const opensName = (mark: Mark) =>
    endsClause(mark) || is(mark, 'article', 'in', 'for', 'to', 'pointer', 'asks', 'why');
  const from = is(noun, 'taskNumber') ? at : marks.slice(0, at).findLastIndex(opensName) + 1;
  const end = from === at && is(marks[at + 1], 'number', 'taskNumber') ? at + 2 : at + 1;
  const own = marks.slice(from, end);
  const name = own.filter((mark) => !is(mark, 'task', 'taskNumber', 'period') && !isGlue(mark));
  const mention = mentionOf(own, name, [noun], text);
  if (mention.name === undefined && mention.number === undefined && !mention.period) return undefined;
  const target = resolve(mention, 'likely', context, language);
  if (!target || (target.match && target.match.covered < 0.99)) return undefined;
  return { before: marks.slice(0, from), noun, after: marks.slice(end), target };
}

/** What "it" stands for after "the build task failed, …" or "the replay viewer, …". */
export function antecedentIn(marks: Mark[], sentence: Sentence, context: Context): Target | undefined {
  const topic = topicIn(marks, sentence, context);
  if (topic)
    return is(topic.noun, 'task') && !givesOrder(topic.before, sentence.language) ? topic.target : undefined;
  const end = marks.findLastIndex((mark) => !isGlue(mark)) + 1;
  const clause = marks.slice(marks.slice(0, end).findLastIndex(endsClause) + 1, end);
  const name = clause.filter((mark) => !isGlue(mark) && !is(mark, 'thing', 'statement', 'finished'));
  if (has(clause, 'agent', 'pointer')) return undefined;
  if (name.length < 2 && !clause.some((mark) => is(mark, 'thing'))) return undefined;
  const words = name.map((mark) => sentence.text.slice(mark.start, mark.end)).join(' ');
  const target = resolve(
    { name: words },
    name.length < 2 ? 'likely' : 'doubtful',
    context,
    sentence.language,
  );
  return target?.task === undefined ? undefined : target;
}

/** The task that a remark describes, for "that task" to stand for: "the paywall went live, close that task". */
export function describedIn(
  marks: Mark[],
  { text, language }: Sentence,
  context: Context,
): Target | undefined {
  const words = marks.filter((mark) => mark.tags.size === 0 || is(mark, 'widget', 'generic'));
  const matches = rank(words.map((mark) => text.slice(mark.start, mark.end)).join(' '), context, language);
  const [best, second] = matches;
  if (!best?.inTitle || matches.some(({ card, held }) => card.number === context.focus && held >= best.held))
    return undefined;
  const candidates = matches.slice(0, 5).map(({ card }) => card.number);
  return second && second.score > best.score * 0.8
    ? { because: 'several-tasks', candidates }
    : { task: best.card.number, candidates };
}
