import type { Mention } from '../finder/mention';
import type { Tag } from '../languages/tag';
import { endsClause, has, is, isGlue, type Mark } from '../words/mark';
import type { Sentence } from '../words/mark-up';
import { agentsIn, type Agents } from './agents-in';
import { mentionOf } from './mention-of';
import type { Pattern } from './patterns';

/** What some words say, once read by a pattern. */
export interface Slots extends Agents {
  verb: Mark;
  mention: Mention;
  /** The marks of the task's name. */
  name: Mark[];
  /** A comma or an "and" lies within the name, or between it and the verb. */
  spansClauses: boolean;
  /** The name is on the unusual side of the verb: "routing task status", "devam et rota görevine". */
  isInverted: boolean;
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
export function slotsOf(
  marks: Mark[],
  pattern: Pattern,
  { language: { head }, text }: Sentence,
): Slots | undefined {
  const free = marks.filter((_, at) => !modifiesTask(marks, at));
  const needed = neededMarks(free, pattern, head);
  const verb = needed?.[0];
  if (!verb || is(verb, ...(pattern.unless ?? []))) return undefined;
  if (head === 'first' && !opensAsNeeded(marks, verb, pattern)) return undefined;

  const isAllowed = (mark: Mark) =>
    needed.includes(mark) || (free.includes(mark) && is(mark, ...(pattern.allows ?? [])));
  const isWordy = (mark?: Mark) => !!mark && !isAllowed(mark) && isContent(mark);
  const { roles, ...agents } = agentsIn(marks, { verb, needed, action: pattern.action, head, isWordy });
  // In "the task list bug", "task" is a word like any other.
  const nouns = marks.filter(
    (mark, at) =>
      is(mark, 'task', 'thing') &&
      !needed.includes(mark) &&
      (!isWordy(marks[at + 1]) || mark.form !== 'plain' || (is(mark, 'task') && marks[at - 1] === verb)),
  );
  const isDefinite = has(marks, 'period') || has(nouns, 'task');
  const isAnchored =
    isDefinite ||
    nouns.length > 0 ||
    agents.author !== undefined ||
    has(marks, 'latest', 'literal', 'changes', 'theAgent');
  const isAccountedFor = (mark: Mark) =>
    isAllowed(mark) ||
    isGlue(mark) ||
    roles.includes(mark) ||
    nouns.includes(mark) ||
    is(mark, ...pointing) ||
    (isAnchored && is(mark, ...describing)) ||
    (isDefinite && is(mark, 'you'));

  const name = nameIn(marks, isAccountedFor, [...needed, ...nouns]);
  // Words on both sides of the verb, or of the agent who is asked, are not one name.
  if (name.some((mark) => needed.includes(mark) || (agents.doer && roles.includes(mark) && head === 'first')))
    return undefined;
  const [first = verb, last = verb] = [name[0], name.at(-1)];
  const isInverted = head === 'first' ? first.start < verb.start : first.start > verb.start;
  if (
    isInverted &&
    !pattern.anyOrder &&
    (head === 'first' || is(verb, 'nominal') || is(last, 'wish', 'create', 'work'))
  )
    return undefined;

  const [from, to] = [Math.min(first.start, verb.start), Math.max(last.start, verb.start)];
  const spansClauses = marks.some((mark) => endsClause(mark) && mark.start > from && mark.start < to);
  const mention = { ...mentionOf(marks, name, nouns, text), author: agents.author };
  return { ...agents, verb, name, mention, spansClauses, isInverted };
}

/** In "the report task" and "the code review task", what could be a request is a name. */
function modifiesTask(marks: Mark[], at: number): boolean {
  const [before, next] = [marks[at - 1], marks[at + 1]];
  return (
    is(next, 'task') &&
    !is(next, 'pointer') &&
    (is(before, 'article', 'generic') || before?.tags.size === 0) &&
    !is(marks[at], 'which')
  );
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

/** A question word asks only at the start ("is it done", not "it is done"), and then nothing is being ordered. */
function opensAsNeeded(marks: Mark[], verb: Mark, { action, needs, anyOrder }: Pattern): boolean {
  const opener = marks.find((mark) => mark === verb || (!isGlue(mark) && !is(mark, 'show', 'period')));
  if (needs[0] === 'asks') return is(opener, 'asks');
  // "Codex reviewed it" only tells.
  if (is(verb, 'narrating') && marks[0]?.agent) return false;
  if (is(opener, 'task') && !is(opener, 'pointer') && !anyOrder) return false;
  return opener === verb || !is(opener, 'asks') || action === 'recall' || action === 'diff';
}

/** A word that could only be part of a name, or meant for the agent. */
function isContent(mark: Mark): boolean {
  return !isGlue(mark) && !is(mark, ...pointing, ...describing, 'agent', 'number', 'you', 'thing');
}

/** From the first word left over to the last, and back to an article just before: "the [back button] task". */
function nameIn(marks: Mark[], isAccountedFor: (mark: Mark) => boolean, reserved: Mark[]): Mark[] {
  const from = marks.findIndex((mark) => !isAccountedFor(mark));
  const to = marks.findLastIndex((mark) => !isAccountedFor(mark));
  const before = marks[from - 1];
  const belongs =
    before &&
    is(marks[from - 2], 'article') &&
    !reserved.includes(before) &&
    !endsClause(before) &&
    !is(before, 'period', 'agent', 'latest', 'previous', 'failed');
  return from < 0 ? [] : marks.slice(belongs ? from - 1 : from, to + 1);
}
