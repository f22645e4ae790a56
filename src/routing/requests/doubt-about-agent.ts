import type { Context } from '../context';
import { lastWorkRun } from '../finder/recent-tasks';
import { has, is, isGlue, opensQuotation, type Mark } from '../words/mark';
import type { Sentence } from '../words/mark-up';
import type { Doubt } from './outcome';
import { isAboutCode, isDoer } from './read-gist';
import { describedIn, topicIn } from './topic';

/** "Claude might do better, let it try": another agent is called on, for something unknown. */
export function doubtAboutAgent(sentence: Sentence, context: Context): Doubt | undefined {
  const { marks, text, language } = sentence;
  const doer = marks.findLast(isDoer);
  if (
    !doer?.agent ||
    has(marks, 'literal', 'narrating', 'widget', 'product', 'likeness') ||
    marks.some(opensQuotation)
  )
    return undefined;
  const named = topicIn(marks, sentence, context)?.target ?? describedIn(marks, sentence, context);
  const task = named?.task ?? context.focus;
  if (task === undefined || doer.agent === lastWorkRun(context.tasks.cards.get(task))?.agent)
    return undefined;
  if (context.focus === undefined && !has(marks, 'task', 'thing', 'review', 'inspect', 'takeOver', 'resume'))
    return undefined;
  if (!has(marks, 'task') && context.focus !== undefined && !isCalledOn(doer, marks, language.head))
    return undefined;
  const action = has(marks, 'review', 'inspect', 'aReview') ? 'review' : 'handoff';
  return {
    intended: { action, agent: doer.agent, instruction: text },
    candidates: [task, context.focus ?? task],
  };
}

/** Whether an agent is named as one who could act, and not as a service that the code calls. */
function isCalledOn(agent: Mark, marks: Mark[], head: 'first' | 'last'): boolean {
  const next = marks[marks.indexOf(agent) + 1];
  if (marks.some((mark) => is(mark, 'fix', 'create') && mark.form === 'plain' && !is(mark, 'give', 'run')))
    return false;
  if (agent.form === 'with') return has(marks, 'resume', 'review', 'again', 'instead');
  if (head === 'first')
    return !marks.some(isAboutCode) && (has(marks, 'pointer', 'have', 'tell', 'give') || is(next, 'should'));
  if (has(marks, 'condition')) return false;
  const verb = marks.findLast((mark) => !isGlue(mark));
  return is(verb, 'give') || marks.some((mark) => is(mark, 'wish', 'pointer') || mark.form === 'third');
}
