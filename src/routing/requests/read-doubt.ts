import type { Context } from '../context';
import type { Intent } from '../decision';
import { lastWorkRun, recentTasks } from '../finder/recent-tasks';
import { has, is, isGlue, opensQuotation, type Mark } from '../words/mark';
import type { Sentence } from '../words/mark-up';
import { givesOrder } from './gives-order';
import type { Outcome } from './outcome';
import { isAboutCode, isDoer } from './read-gist';
import { describedIn, topicIn } from './topic';

interface Doubt {
  intended: Intent;
  candidates: number[];
}

/** In marks. Anything longer is an instruction, whatever it mentions. */
const longest = 20;
const mostOtherWords = 3;

/** A sentence that nothing reads whole, but that is plainly about a task or an agent, is worth a question. */
export function readDoubt(sentence: Sentence, context: Context): Outcome | undefined {
  if (sentence.marks.length > longest) return undefined;
  const doubt = aboutAgent(sentence, context) ?? aboutTask(sentence, context) ?? aboutRecord(sentence, context);
  if (!doubt) return undefined;
  return {
    reading: { action: 'ask', because: 'several-tasks', intended: doubt.intended },
    candidates: [...new Set(doubt.candidates)],
    why: 'these words could be for Devam or for an agent',
  };
}

/** "Let's see if Claude does better." */
function aboutAgent(sentence: Sentence, context: Context): Doubt | undefined {
  const { marks, text, language } = sentence;
  const doer = marks.findLast(isDoer);
  if (!doer?.agent || has(marks, 'literal', 'narrating', 'widget', 'product', 'likeness') || marks.some(opensQuotation)) return undefined;
  const named = topicIn(marks, sentence, context)?.target ?? describedIn(marks, sentence, context);
  const task = named?.task ?? context.focus;
  if (task === undefined || doer.agent === lastWorkRun(context.tasks.cards.get(task))?.agent) return undefined;
  if (context.focus === undefined && !has(marks, 'task', 'thing', 'review', 'inspect', 'takeOver', 'resume')) return undefined;
  if (!has(marks, 'task') && context.focus !== undefined && !isCalledOn(doer, marks, language.head)) return undefined;
  const action = has(marks, 'review', 'inspect', 'aReview') ? 'review' : 'handoff';
  return { intended: { action, agent: doer.agent, instruction: text }, candidates: [task, context.focus ?? task] };
}

/** Whether an agent is named as one who could act, and not as a service that the code calls. */
function isCalledOn(agent: Mark, marks: Mark[], head: 'first' | 'last'): boolean {
  const next = marks[marks.indexOf(agent) + 1];
  if (agent.form === 'with') return has(marks, 'resume', 'review', 'again', 'instead');
  if (head === 'first')
    return !marks.some(isAboutCode) && (has(marks, 'pointer', 'have', 'tell', 'give') || is(next, 'should'));
  if (has(marks, 'condition')) return false;
  return marks.some((mark) => is(mark, 'wish', 'pointer', 'give') || mark.form === 'third');
}

/** "Nudge the search task." */
function aboutTask(sentence: Sentence, context: Context): Doubt | undefined {
  const { focus } = context;
  const topic = topicIn(sentence.marks, sentence, context);
  if (!topic?.target.match?.inTitle || (focus !== undefined && topic.target.task === focus)) return undefined;
  const { language, marks } = sentence;
  const others = [...topic.before, ...topic.after].filter((mark) => !isGlue(mark));
  const [next] = topic.after;
  // In "the TUI task composer", "task" is a word like any other.
  const isName = language.head === 'last' || !next || isGlue(next) || is(next, 'statement', 'again');
  const isExample = has(others, 'likeness', 'literal') || (others.length > mostOtherWords && givesOrder(marks, language));
  if (focus !== undefined && (!isName || isExample)) return undefined;
  return {
    intended: { action: 'continue', instruction: sentence.text },
    candidates: [...topic.target.candidates.slice(0, 4), ...(focus === undefined ? [] : [focus])],
  };
}

/** With no current task, a question about known work is no goal for a new one. */
function aboutRecord(sentence: Sentence, context: Context): Doubt | undefined {
  const { marks, language, text } = sentence;
  if (context.focus !== undefined) return undefined;
  const named = describedIn(marks, sentence, context);
  const isQuestion = has(marks, 'status', 'which') || (has(marks, 'asks') && text.includes('?'));
  const speaksOfWork = has(marks, 'task', 'resume', 'review', 'diff') && !givesOrder(marks, language);
  if (!(named ? isQuestion || speaksOfWork : has(marks, 'status', 'which'))) return undefined;
  const candidates = named?.candidates ?? recentTasks(context).slice(0, 5).map((card) => card.number);
  return { intended: isQuestion ? { action: 'recall' } : { action: 'continue', instruction: text }, candidates };
}
