import type { Mention } from '../finder/mention';
import type { Tag } from '../languages/tag';
import { endsClause, has, is, isGlue, type Mark } from '../words/mark';
import type { Sentence } from '../words/mark-up';
import { agentsIn, type Agents } from './agents-in';
import type { Pattern } from './patterns';

/** What some words say, once read by a pattern. */
export interface Slots extends Agents {
  verb: Mark;
  mention: Mention;
  /** The marks of the task's name. */
  name: Mark[];
  /** The name runs over a comma or an "and". */
  spansClauses: boolean;
}

const pointing: Tag[] = [
  'pointer',
  'latest',
  'previous',
  'failed',
  'period',
  'taskNumber',
  'theAgent',
  'otherAgent',
];
/** They describe a task ("the one we worked on"), but only beside something that picks one out. */
const describing: Tag[] = ['asks', 'activity', 'changed', 'about', 'changes'];

/** Accounts for every mark as the verb, a slot, glue or part of one name; or fails. */
export function slotsOf(marks: Mark[], pattern: Pattern, sentence: Sentence): Slots | undefined {
  const { head } = sentence.language;
  const needed = neededMarks(marks, pattern, head);
  const verb = needed?.[0];
  if (!verb) return undefined;

  const isAllowed = (mark: Mark) => needed.includes(mark) || is(mark, ...(pattern.allows ?? []));
  const isWordy = (mark?: Mark) => !!mark && !isAllowed(mark) && isContent(mark);
  const { roles, ...agents } = agentsIn(marks, { verb, needed, action: pattern.action, head, isWordy });
  const nouns = marks.filter((mark, at) => {
    const introducesName = is(mark, 'task') && marks[at - 1] === verb;
    return (
      is(mark, 'task', 'thing') &&
      !needed.includes(mark) &&
      (introducesName || !isWordy(marks[at + 1]) || (head === 'last' && mark.form !== 'plain'))
    );
  });
  const isDated = has(marks, 'period') || has(nouns, 'task');
  const isAnchored = isDated || nouns.length > 0 || agents.author !== undefined || has(marks, 'latest');
  const isSpoken = (mark: Mark) =>
    isAllowed(mark) ||
    isGlue(mark) ||
    roles.includes(mark) ||
    nouns.includes(mark) ||
    is(mark, ...pointing) ||
    (isAnchored && is(mark, ...describing)) ||
    (isDated && is(mark, 'you'));

  const name = nameIn(marks, isSpoken, (mark) => needed.includes(mark), nouns);
  const [first, last] = [name[0], name.at(-1)];
  if (name.some((mark) => needed.includes(mark))) return undefined;
  const noun =
    nouns.findLast((mark) => is(mark, 'task') && !name.includes(mark)) ??
    nouns.findLast((mark) => !name.includes(mark));
  if (first && !pattern.anyOrder && first.start > verb.start !== (head === 'first')) {
    // A case ending frees the order: "devam et rota görevine".
    if (!is(noun, 'task') || noun?.form === 'plain') return undefined;
  }
  const between = marks.filter(
    (mark) =>
      first &&
      last &&
      mark.start > Math.min(first.start, verb.start) &&
      mark.start < Math.max(last.start, verb.start),
  );
  const outside = marks.filter((mark) => !name.includes(mark));
  return {
    ...agents,
    verb,
    name,
    spansClauses: between.some(endsClause),
    mention: mentionOf({ name, noun, outside, author: agents.author }, sentence.text),
  };
}

export function mentionOf(
  { name, noun, outside, author }: { name: Mark[]; noun?: Mark; outside: Mark[]; author?: string },
  text: string,
): Mention {
  const isNumber = name.length === 1 && /^\d/.test(name[0]?.text ?? '') && is(noun, 'task');
  const number = isNumber ? name[0]?.value : outside.find((mark) => is(mark, 'taskNumber'))?.value;
  const closedByChanges =
    name.length > 0 &&
    outside.some((mark) => is(mark, 'changes', 'diff') && mark.start > (name[0]?.start ?? 0));
  return {
    name:
      name[0] && !(isNumber && number !== undefined)
        ? text.slice(name[0].start, name.at(-1)?.end).slice(0, 600)
        : undefined,
    noun: is(noun, 'task') ? 'task' : noun || closedByChanges ? 'thing' : undefined,
    number,
    author,
    period: outside.find((mark) => mark.period)?.period,
    pick: (['failed', 'previous', 'latest', 'pointer'] as const).find((tag) => has(outside, tag)),
  };
}

/** A word that could only be part of a name, or meant for the agent. */
function isContent(mark: Mark): boolean {
  return !isGlue(mark) && !is(mark, ...pointing, ...describing, 'agent', 'number', 'you', 'thing');
}

function neededMarks(marks: Mark[], { needs }: Pattern, head: 'first' | 'last'): Mark[] | undefined {
  const needed: Mark[] = [];
  for (const tag of needs) {
    const fits = marks.filter((mark) => is(mark, tag) && !needed.includes(mark));
    const mark = head === 'first' && needed.length === 0 ? fits[0] : fits.at(-1);
    if (!mark) return undefined;
    needed.push(mark);
  }
  return needed;
}

/** From the first word left over to the last, widened to the article and the noun: "the [back button] task". */
function nameIn(
  marks: Mark[],
  isSpoken: (mark: Mark) => boolean,
  isNeeded: (mark: Mark) => boolean,
  nouns: Mark[],
): Mark[] {
  let from = marks.findIndex((mark) => !isSpoken(mark));
  let to = marks.findLastIndex((mark) => !isSpoken(mark));
  if (from < 0) return [];
  const mayBelong = (mark?: Mark) =>
    !!mark &&
    !isNeeded(mark) &&
    !endsClause(mark) &&
    !nouns.includes(mark) &&
    !is(mark, 'period', 'agent', 'latest', 'previous');
  if (is(marks[from - 2], 'article') && mayBelong(marks[from - 1])) from--;
  if (
    nouns.some((noun) => noun === marks[to + 2]) &&
    mayBelong(marks[to + 1]) &&
    !isGlue(marks[to + 1]) &&
    marks[to + 1]?.form === 'plain' &&
    !is(marks[to + 1], 'changed')
  )
    to++;
  return marks.slice(from, to + 1);
}
