import { resolve, type Target, type Trust } from '../finder/find-tasks';
import { shareOfTitle } from '../finder/rank';
import type { RoutingContext } from '../task-index';
import { has, is, isGlue, type Mark } from '../words/mark';
import type { Sentence } from '../words/mark-up';
import { patterns, type Pattern } from './patterns';
import { slotsOf, type Slots } from './slots';

/** Some words of a sentence, read as asking Devam for something. */
export interface Request extends Slots {
  pattern: Pattern;
  marks: Mark[];
  target: Target;
  /** Its object is not a task but work for the named agent: "have codex review the error handling". */
  carriesWork: boolean;
}

/** Reads all of `marks` as one request. It is one only if its object is a task, an agent or nothing. */
export function requestIn(marks: Mark[], sentence: Sentence, context: RoutingContext): Request | undefined {
  const said = new Set(marks.flatMap((mark) => [...mark.tags]));
  for (const pattern of patterns.filter(({ needs }) => needs.every((tag) => said.has(tag)))) {
    const slots = slotsOf(marks, pattern, sentence);
    if (!slots || !saysEnough(slots, pattern, marks)) continue;
    const isName = context.focus === undefined || !isProse(slots, pattern, sentence);
    const { mention, doer, name } = slots;
    const trust = trustIn(slots, pattern, marks, context);
    const target = isName ? resolve(mention, trust, context, sentence.language) : undefined;
    if (target && !isAboutCurrentWork(slots, pattern, target, context))
      return { ...slots, pattern, marks, target, carriesWork: false };

    const asksAgent = doer && (doer.isSubject || pattern.needs.includes('review'));
    const { focus } = context;
    const isRemark =
      is(name[0], 'statement') || slots.isInverted || (has(name, 'condition') && pattern.action !== 'review');
    if (pattern.takesWork && asksAgent && focus !== undefined && !slots.spansClauses && !isRemark)
      return { ...slots, pattern, marks, target: { task: focus, candidates: [focus] }, carriesWork: true };
  }
  return undefined;
}

/** Whether a request names a task, an agent, a period or a directory, which makes it plainly Devam's. */
export function isExplicit({ mention, doer, marks, pattern }: Request): boolean {
  const namesDirectory = pattern.action === 'retry' && has(marks, 'fresh', 'same');
  const namesRun = has(marks, 'theAgent') || mention.author !== undefined;
  return (
    !!doer ||
    has(marks, 'aReview') ||
    namesTask({ mention }) ||
    !!mention.period ||
    namesRun ||
    namesDirectory ||
    pattern.needs.includes('mark')
  );
}

export function namesTask({ mention }: Pick<Slots, 'mention'>): boolean {
  return mention.name !== undefined || mention.number !== undefined || mention.noun === 'task';
}

function saysEnough(slots: Slots, { requires, action }: Pattern, marks: Mark[]): boolean {
  const { verb, doer, mention } = slots;
  const isOnRecord = namesTask(slots) || !!mention.period || !!mention.author;
  // "Let it retry" and "did you finish?" are the agent's, unless they say of whom or of what.
  const saysWho = !!doer || !!mention.author || has(marks, 'theAgent');
  if (verb.form === 'third' && !saysWho && mention.noun !== 'task') return false;
  if (marks.some((mark) => mark.form === 'second') && mention.noun !== 'task' && !mention.period)
    return false;
  // "The fix" and "the bug" are things in the code until something says which.
  if (mention.noun === 'thing' && !isOnRecord && !mention.pick && !doer && action !== 'review') return false;

  // A number among other words is an issue's, or an item's in a list.
  if (mention.number !== undefined && mention.name !== undefined) return false;
  switch (requires) {
    case undefined:
      return true;
    case 'name':
      return mention.name !== undefined;
    case 'task':
      return namesTask(slots) || (!!mention.noun && isOnRecord);
    case 'record':
      return isOnRecord || (!!mention.noun && !!mention.pick);
    case 'period':
      return !!mention.period;
    case 'agent':
      return !!doer;
    case 'author':
      return !!mention.author;
    case 'setting':
      return !!doer || has(marks, 'fresh', 'same');
    case 'detail':
      return (
        mention.noun === 'task' ||
        mention.number !== undefined ||
        (!!mention.noun && (!!mention.period || mention.pick === 'failed')) ||
        !!doer ||
        has(marks, 'fresh', 'same')
      );
  }
}

/** How far the shape of a request says that its object is a task's name, before any task is looked at. */
function trustIn(slots: Slots, pattern: Pattern, marks: Mark[], { focus }: RoutingContext): Trust {
  const { name, mention, doer, spansClauses, isInverted, verb } = slots;
  if (focus === undefined && pattern.needs.includes('resume')) return 'certain';
  const isWordy = spansClauses || has(name, 'condition', 'content', 'you', 'newTask');
  if (mention.noun === 'task')
    return isWordy || pattern.needs.includes('work') || (isInverted && pattern.anyOrder)
      ? 'likely'
      : 'certain';
  if (isInverted && !pattern.anyOrder) return 'doubtful';
  if (pattern.needs.includes('which') || (pattern.needs.includes('status') && focus === undefined))
    return 'certain';
  const isVague = name.every((mark) => is(mark, 'generic', 'widget'));
  if (isVague && pattern.action === 'stop') return 'doubtful';
  if (
    mention.noun ||
    mention.author ||
    (focus === undefined && pattern.action === 'diff' && has(marks, 'show'))
  )
    return 'likely';
  // "Continue with the tests" says what to do next.
  const isNextStep = !doer && is(marks[marks.indexOf(verb) + 1], 'with');
  if (isNextStep || isVague) return 'doubtful';
  const isAssigned = doer && !is(verb, 'use', 'try');
  return pattern.strict && !isAssigned ? 'doubtful' : 'likely';
}

/** "Stop the spinner", in the task about the spinner, is for its agent. */
function isAboutCurrentWork(
  { mention, doer }: Slots,
  pattern: Pattern,
  { task, match }: Target,
  { focus }: RoutingContext,
): boolean {
  if (mention.name === undefined || mention.noun === 'task') return false;
  // "Fix the login bug" and "list the orders" are instructions, whichever task they resemble.
  const isOrder =
    (pattern.action === 'continue' && pattern.needs.includes('work')) ||
    (pattern.needs.join() === 'show' && !mention.noun);
  if (isOrder) return focus !== undefined;
  if (task !== focus || focus === undefined) return false;
  // "Explain the linker error" speaks of something that came up in the task, not of the task.
  if (mention.noun) return pattern.action === 'recall' && match?.inTitle === 0;
  // "What happened with the login redirect?" names the task by its title.
  const isTitle = !!match && (match.inTitle >= 2 || shareOfTitle(match) >= 0.5);
  if (pattern.needs[0] === 'status' && isTitle) return false;
  return doer ? pattern.takesWork === true : pattern.action !== 'diff';
}

/** In words. */
const longestName = { beforeVerb: 4, afterVerb: 5 };

/** Whether what was taken for a name is a sentence about the code, however much like some task's goal it is. */
function isProse(
  { name, mention, isInverted, doer }: Slots,
  { strict, needs, action }: Pattern,
  { marks, language }: Sentence,
): boolean {
  const [first] = name;
  if (!first || language.head === 'last') return false;
  const words = name.filter((mark) => !isGlue(mark)).length;
  // "Fixed a bug where …" and "task complete CLI parity" report, and close nothing.
  if (needs[0] === 'finished' && !isInverted) return true;
  if (isInverted) {
    const isOrder = is(first, 'create', 'fix', 'use') && !is(marks[marks.indexOf(first) - 1], 'article');
    const isStatement = has(name, 'should', 'condition', 'break');
    return isOrder || isStatement || words > longestName.beforeVerb;
  }
  if (has(name, 'literal') && words > longestName.afterVerb) return true;
  const isWork = action === 'continue' && needs.includes('work');
  if (isWork && !has(marks.slice(0, marks.indexOf(first)), 'article')) return words > 2;
  return strict === true && !mention.noun && !doer && (words > longestName.afterVerb || is(first, 'literal'));
}
