import type { Context } from '../context';
import { recentTasks } from '../finder/recent-tasks';
import { has, is, isGlue } from '../words/mark';
import type { Sentence } from '../words/mark-up';
import { doubtAboutAgent } from './doubt-about-agent';
import { givesOrder } from './gives-order';
import type { Doubt, Outcome } from './outcome';
import { describedIn, spelledOutIn, topicIn } from './topic';

/** In marks. Anything longer is an instruction, whatever it mentions. */
const longest = 20;
const mostOtherWords = 3;

/** A sentence that nothing reads whole, but that is plainly about a task or an agent, is worth a question. */
export function readDoubt(sentence: Sentence, context: Context): Outcome | undefined {
  if (sentence.marks.length > longest) return undefined;
  const doubt =
    doubtAboutAgent(sentence, context) ??
    aboutTask(sentence, context) ??
    aboutTitle(sentence, context) ??
    aboutRecord(sentence, context);
  if (!doubt) return undefined;
  return {
    reading: { action: 'ask', because: 'several-tasks', intended: doubt.intended },
    candidates: [...new Set(doubt.candidates)],
    why: 'these words could be for Devam or for an agent',
  };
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
  const isSource = ['of', 'from'].includes(topic.noun.form) || is(topic.before.at(-2), 'from', 'with');
  const isExample =
    (isSource && !has(others, 'status', 'summary', 'diff', 'changes', 'resume')) ||
    has(others, 'likeness', 'literal') ||
    (others.length > mostOtherWords && givesOrder(marks, language));
  if (focus !== undefined && (!isName || isExample)) return undefined;
  return {
    intended: { action: 'continue', instruction: sentence.text },
    candidates: [...topic.target.candidates.slice(0, 4), ...(focus === undefined ? [] : [focus])],
  };
}

/** "Dark mode could do with a review": one of Devam's verbs, another task's title and nothing more. */
function aboutTitle(sentence: Sentence, context: Context): Doubt | undefined {
  const { marks, text } = sentence;
  const { focus } = context;
  if (focus === undefined || !has(marks, 'resume', 'status', 'retry', 'review', 'diff', 'takeOver'))
    return undefined;
  if (has(marks, 'literal', 'not', 'condition', 'should', 'create', 'fix', 'likeness')) return undefined;
  const named = spelledOutIn(marks, sentence, context);
  if (named?.task === undefined || !named.match || named.match.inTitle < 2) return undefined;
  return {
    intended: has(marks, 'status') ? { action: 'recall' } : { action: 'continue', instruction: text },
    candidates: [named.task, focus],
  };
}

/** With no current task, a question about known work is no goal for a new one. */
function aboutRecord(sentence: Sentence, context: Context): Doubt | undefined {
  const { marks, language, text } = sentence;
  if (context.focus !== undefined) return undefined;
  const named = describedIn(marks, sentence, context);
  const isQuestion =
    has(marks, 'status', 'which') || (has(marks, 'asks') && (text.includes('?') || has(marks, 'finished')));
  const speaksOfWork =
    has(marks, 'task', 'resume', 'review', 'diff', 'changes', 'retry') && !givesOrder(marks, language);
  if (!(named ? isQuestion || speaksOfWork : has(marks, 'status', 'which'))) return undefined;
  const candidates =
    named?.candidates ??
    recentTasks(context)
      .slice(0, 5)
      .map((card) => card.number);
  return {
    intended: isQuestion ? { action: 'recall' } : { action: 'continue', instruction: text },
    candidates,
  };
}
