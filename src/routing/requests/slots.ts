import type { RoutedIntent } from '../decision';
import type { Mention } from '../finder/find-tasks';
import type { Tag } from '../languages/language';
import { endsClause, has, is, isGlue, type Mark } from '../words/mark';
import type { Sentence } from '../words/mark-up';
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

/** Reads `marks` by one pattern. Every mark must be its verb, an agent, filler or part of one task's name. */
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

/** Whether a word is none of Devam's, and so is part of a task's name or meant for the agent. */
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

interface Agents {
  /** Who is to do it. `other`: anyone but the last. */
  doer?: { id: string | undefined; isSubject: boolean };
  /** Whose work is meant. */
  author?: string;
}

interface Clause {
  action: RoutedIntent['action'];
  verb: Mark;
  needed: Mark[];
  head: 'first' | 'last';
  isWordy: (mark?: Mark) => boolean;
}

/** The part that each agent plays in a request. `roles` leaves out a name that is only a word: "the gemini api". */
function agentsIn(marks: Mark[], clause: Clause): Agents & { roles: Mark[] } {
  const { action, verb, needed, head, isWordy } = clause;
  const found: Agents & { roles: Mark[] } = { roles: [] };
  const isSubject = (mark: Mark) =>
    mark.form === 'plain' &&
    (head === 'first' ? mark.start < verb.start : verb.form === 'third' || verb.form === 'able');
  const describes = (mark?: Mark) =>
    !!mark && is(mark, 'changed', 'activity') && !is(mark, 'work', 'run') && !needed.includes(mark);
  const startsWork = action === 'review' || action === 'handoff' || action === 'retry';

  for (const [at, mark] of marks.entries()) {
    if (is(mark, 'otherAgent') && startsWork) found.doer ??= { id: undefined, isSubject: isSubject(mark) };
    if (!mark.agent) continue;
    const [before, next] = [marks[at - 1], marks[at + 1]];
    const hasEnding = mark.form === 'of' || (head === 'last' && mark.form !== 'plain');
    if (isWordy(next) && !is(next, 'task') && !hasEnding && !isSubject(mark) && !is(before, 'asks')) continue;
    if (mark.form === 'to' && !startsWork && action !== 'continue') continue;
    found.roles.push(mark);

    const owned = marks.slice(at + 1).find((each) => !is(each, 'filler') || is(each, 'activity'));
    const ownsNext =
      is(owned, 'changed', 'activity', 'changes', 'task', 'thing') && !needed.some((each) => each === owned);
    const isAuthor = {
      of: !is(
        marks.slice(at + 1).find((each) => !is(each, 'filler') || each === verb),
        'inspect',
        'review',
        'aReview',
        'nominal',
      ),
      from:
        (action !== 'review' && !(head === 'last' && is(verb, 'resume') && next === verb)) ||
        (is(before, 'changes', 'thing') && verb === marks[0]) ||
        marks.some((each) => each.agent && each !== mark),
      object: action === 'review' && !has(marks, 'use'),
      with: describes(head === 'first' ? before : next),
      plain:
        ownsNext &&
        !is(before, 'have') &&
        next?.form !== 'third' &&
        !(isSubject(mark) && !is(before, 'asks')),
    }[mark.form as string];
    if (isAuthor || !startsWork) found.author = mark.agent;
    else found.doer = { id: mark.agent, isSubject: isSubject(mark) };
  }
  return found;
}

/** How `marks` point at a task, given which of them are its name and which could stand for "task". */
export function mentionOf(marks: Mark[], name: Mark[], nouns: Mark[], text: string): Mention {
  const outside = marks.filter((mark) => !name.includes(mark));
  const free = nouns.filter((noun) => outside.includes(noun) && governs(noun, name, marks));
  const [first, last] = [name[0], name.at(-1)];
  const isCalledTask = has(free, 'task');
  const isNumber =
    first !== undefined &&
    first === last &&
    (free.some((noun) => isNumberedBy(noun, first)) || isTypedAsCommand(first, marks, text));
  const next = last && marks[marks.indexOf(last) + 1];
  const isCalledChanges = is(next, 'changes', 'diff') && !is(next, 'generic');
  return {
    name: first && !isNumber ? text.slice(first.start, last?.end).slice(0, 600) : undefined,
    noun: isCalledTask ? 'task' : free.length > 0 || isCalledChanges ? 'thing' : undefined,
    number: (isNumber ? first : outside.find((mark) => is(mark, 'taskNumber')))?.value,
    period: outside.find((mark) => mark.period)?.period,
    pick: (['failed', 'previous', 'latest', 'pointer'] as const).find((tag) => has(outside, tag)),
  };
}

/** "Task 12", "12. görev" and "12 numaralı görev", but not "the 404 task". */
function isNumberedBy(noun: Mark, word: Mark): boolean {
  if (!is(noun, 'task') || !is(word, 'number')) return false;
  return noun.start < word.start || word.text.endsWith('.') || noun.text.includes(' ');
}

/** "Resume 5", "diff 10", "review 3 with codex". "Go back to 2" may mean an option that the agent offered. */
function isTypedAsCommand(word: Mark, marks: Mark[], text: string): boolean {
  const [verb, object, ...rest] = marks;
  return (
    object === word &&
    /^\d+$/.test(word.text) &&
    is(verb, 'resume', 'review', 'retry', 'diff', 'status', 'stop', 'close', 'give') &&
    !verb?.text.includes(' ') &&
    text.trimEnd().length <= (marks.at(-1)?.end ?? 0) + 1 &&
    rest.every((mark) => is(mark, 'agent', 'fresh', 'same', 'filler'))
  );
}

/** "The X task", "the task about X" and "task 12" name a task. "Task selection in the board" does not. */
function governs(noun: Mark, name: Mark[], marks: Mark[]): boolean {
  const [first] = name;
  if (!first || noun.start > first.start) return true;
  const next = marks[marks.indexOf(noun) + 1];
  return is(next, 'about', 'filler', 'changed') || (name.length === 1 && is(first, 'number', 'literal'));
}
