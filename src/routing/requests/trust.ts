import type { Context } from '../context';
import type { Target, Trust } from '../finder/resolve';
import { has, is, type Mark } from '../words/mark';
import type { Pattern } from './patterns';
import type { Slots } from './slots';

/** How far the shape of a request says that its object is a task's name, before any task is looked at. */
export function trustIn(slots: Slots, pattern: Pattern, marks: Mark[], { focus }: Context): Trust {
  const { name, mention, doer, spansClauses, isInverted, verb } = slots;
  if (focus === undefined && pattern.needs.includes('resume')) return 'certain';
  const isProse = spansClauses || has(name, 'condition', 'content', 'you', 'newTask');
  if (mention.noun === 'task')
    return isProse || pattern.needs.includes('work') || (isInverted && pattern.anyOrder)
      ? 'likely'
      : 'certain';
  if (isInverted && !pattern.anyOrder) return 'doubtful';
  if (pattern.needs.includes('which') || (pattern.needs.includes('status') && focus === undefined))
    return 'certain';
  if (mention.noun || mention.author) return 'likely';
  // "Continue with the tests" says what to do next.
  const isNextStep = !doer && is(marks[marks.indexOf(verb) + 1], 'with');
  if (isNextStep || name.every((mark) => is(mark, 'generic', 'widget'))) return 'doubtful';
  const isAssigned = doer && !is(verb, 'use', 'try');
  return pattern.strict && !isAssigned ? 'doubtful' : 'likely';
}

/** "Stop the spinner", in the task about the spinner, is for its agent. */
export function isAboutCurrentWork(
  { mention, doer }: Slots,
  pattern: Pattern,
  target: Target,
  { focus }: Context,
): boolean {
  if (mention.name === undefined || mention.noun === 'task') return false;
  // "Fix the login bug" and "list the orders" are instructions, whichever task they resemble.
  const isOrder =
    (pattern.action === 'continue' && pattern.needs.includes('work')) ||
    (pattern.needs.join() === 'show' && !mention.noun);
  if (isOrder) return focus !== undefined;
  if (mention.noun || target.task !== focus || focus === undefined) return false;
  return doer ? pattern.takesWork === true : pattern.action !== 'diff';
}
