import type { Context } from '../context';
import { resolve, type Target } from '../finder/resolve';
import { has, is, type Mark } from '../words/mark';
import type { Sentence } from '../words/mark-up';
import { patterns, type Pattern } from './patterns';
import { slotsOf, type Slots } from './slots';
import { isAboutCurrentWork, isProse, trustIn } from './trust';

/** Some words of a sentence, read as asking Devam for something. */
export interface Request extends Slots {
  pattern: Pattern;
  marks: Mark[];
  target: Target;
  /** Its object is work for the agent that it names, and no task. */
  carriesWork: boolean;
}

/** Reads all of `marks` as one request. It is one only if its object is a task, an agent or nothing. */
export function requestIn(marks: Mark[], sentence: Sentence, context: Context): Request | undefined {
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

/** It names a task or an agent, and so could hardly be meant for the agent. */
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
