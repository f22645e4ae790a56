import type { Context } from '../context';
import { shareOfTitle } from '../finder/rank';
import type { Target, Trust } from '../finder/resolve';
import { has, is, isGlue, type Mark } from '../words/mark';
import type { Sentence } from '../words/mark-up';
import type { Pattern } from './patterns';
import type { Slots } from './slots';

/** How far the shape of a request says that its object is a task's name, before any task is looked at. */
export function trustIn(slots: Slots, pattern: Pattern, marks: Mark[], { focus }: Context): Trust {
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
export function isAboutCurrentWork(
  { mention, doer }: Slots,
  pattern: Pattern,
  { task, match }: Target,
  { focus }: Context,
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
export function isProse(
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
