import { resolve, type Target } from '../finder/find-tasks';
import { rank } from '../finder/rank';
import type { Language } from '../languages/language';
import type { RoutingContext } from '../task-index';
import { endsClause, has, is, isGlue, type Mark } from '../words/mark';
import type { Sentence } from '../words/mark-up';
import { mentionOf } from './slots';

/** "The routing task", "task 12" or "#12", wherever it stands among other words. */
interface Topic {
  before: Mark[];
  noun: Mark;
  after: Mark[];
  target: Target;
}

const mostShed = 4;

/** The first task that `marks` name outright. Every word of the name must fit. */
export function topicIn(marks: Mark[], sentence: Sentence, context: RoutingContext): Topic | undefined {
  const at = marks.findIndex((mark) => is(mark, 'task', 'taskNumber'));
  const noun = marks[at];
  if (!noun) return undefined;
  const opensName = (mark: Mark) =>
    endsClause(mark) || is(mark, 'article', 'in', 'for', 'to', 'pointer', 'asks', 'why');
  const from = is(noun, 'taskNumber') ? at : marks.slice(0, at).findLastIndex(opensName) + 1;
  const end = from === at && is(marks[at + 1], 'number', 'taskNumber') ? at + 2 : at + 1;
  // With no article to show where the name begins, the words before it are shed one by one.
  const lastStart = is(marks[from - 1], 'article') ? from : Math.max(from, Math.min(at - 1, from + mostShed));
  for (let start = from; start <= lastStart; start++) {
    const target = namedBy(marks.slice(start, end), noun, sentence, context);
    const isSure = start === from || (target?.match?.inTitle ?? 0) >= (marks[start - 1]?.tags.size ? 1 : 2);
    if (target && isSure) return { before: marks.slice(0, start), noun, after: marks.slice(end), target };
  }
  return undefined;
}

function namedBy(
  marks: Mark[],
  noun: Mark,
  { text, language }: Sentence,
  context: RoutingContext,
): Target | undefined {
  const name = marks.filter((mark) => !is(mark, 'task', 'taskNumber', 'period') && !isGlue(mark));
  const mention = mentionOf(marks, name, [noun], text);
  if (mention.name === undefined && mention.number === undefined && !mention.period) return undefined;
  const target = resolve(mention, 'likely', context, language);
  return target?.match && target.match.covered < 0.99 ? undefined : target;
}

/** What "it" stands for after "the build task failed, …" or "the replay viewer, …". */
export function antecedentIn(marks: Mark[], sentence: Sentence, context: RoutingContext): Target | undefined {
  const topic = topicIn(marks, sentence, context);
  if (topic)
    return is(topic.noun, 'task') && !givesOrder(topic.before, sentence.language) ? topic.target : undefined;
  // "The task where we wrote roster.ts, …".
  const noun = marks.findIndex((mark) => !isGlue(mark));
  if (is(marks[noun], 'task', 'thing') && is(marks[noun + 1], 'about'))
    return describedIn(marks.slice(noun + 1), sentence, context);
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
  context: RoutingContext,
): Target | undefined {
  const words = marks.filter((mark) => mark.tags.size === 0 || is(mark, 'widget', 'generic', 'literal'));
  const matches = rank(words.map((mark) => text.slice(mark.start, mark.end)).join(' '), context, language);
  const [best, second] = matches;
  const isTelling = best && (best.inTitle > 0 || (best.held >= 2 && best.covered > 0.99));
  if (!isTelling || matches.some(({ card, held }) => card.number === context.focus && held >= best.held))
    return undefined;
  const candidates = matches.slice(0, 5).map(({ card }) => card.number);
  return second && second.score > best.score * 0.8
    ? { because: 'several-tasks', candidates }
    : { task: best.card.number, match: best, candidates };
}

/** The task whose title has every unknown word: "take saml away from codex". */
export function spelledOutIn(marks: Mark[], sentence: Sentence, context: RoutingContext): Target | undefined {
  const target = describedIn(marks, sentence, context);
  return target?.match && target.match.inTitle === target.match.sought ? target : undefined;
}

/** Whether some clause tells the agent to do something: its verb is unknown, or makes or mends. */
export function givesOrder(marks: Mark[], { head }: Language): boolean {
  const outwards = head === 'first' ? marks : marks.toReversed();
  return outwards.some((mark, at) => {
    const isOrder = mark.tags.size === 0 || is(mark, 'create', 'fix', 'use');
    const lead = outwards.slice(outwards.slice(0, at).findLastIndex(endsClause) + 1, at);
    const hasObject = at + 1 < outwards.length && !endsClause(outwards[at + 1]);
    return isOrder && hasObject && lead.every((each) => is(each, 'filler') && !is(each, 'speaker'));
  });
}
