import { msg } from '../../i18n/phrase';
import type { RoutedIntent } from '../decision';
import { resolve } from '../finder/find-tasks';
import { lastWorkRun, recentTasks } from '../finder/rank';
import type { RoutingContext } from '../task-index';
import { has, is, isGlue, opensQuotation, type Mark } from '../words/mark';
import type { Sentence } from '../words/mark-up';
import { outcomeOf, type Doubt, type RouteOutcome } from './outcome';
import { directoryOf, why } from './read-request';
import { describedIn, givesOrder, spelledOutIn, topicIn } from './topic';

/** Counted in marks. */
const longestGist = 32;

/**
 * For a sentence that fits no pattern and speaks of nothing in the code, but holds one of Devam's verbs beside one of
 * Devam's objects: "I'd sleep better if Codex gave this a once-over".
 */
export function readGist(sentence: Sentence, context: RoutingContext): RouteOutcome | undefined {
  const { marks, language, text } = sentence;
  if (marks.length > longestGist || marks.some(rulesOut) || givesOrder(marks, language)) return undefined;
  const topic = topicIn(marks, sentence, context);
  const named = topic?.target.match ? topic.target : undefined;
  const words =
    topic && named ? [...topic.before.filter((mark) => !is(mark, 'article')), ...topic.after] : marks;
  if (words.some(isAboutCode)) return undefined;

  const target =
    named ??
    (context.focus === undefined
      ? describedIn(words, sentence, context)
      : resolve({}, 'certain', context, language));
  if (!target) return undefined;
  const doer = words.findLast(isDoer);
  const isNew = doer?.agent !== lastWorkRun(context.tasks.cards.get(target.task ?? NaN))?.agent;
  const isQuestion =
    is(
      words.find((mark) => !isGlue(mark) && !is(mark, 'show')),
      'asks',
      'why',
    ) && !is(words[0], 'show');
  const intent =
    (isQuestion ? undefined : secondRun(words, isNew ? doer : undefined, named !== undefined, text)) ??
    (named && intentAboutTask(words, isQuestion, text));
  const verb = (language.head === 'first' ? words : words.toReversed()).find((mark) =>
    is(mark, 'retry', 'review', 'inspect', 'takeOver', 'give', 'resume', 'diff'),
  );
  return intent && { ...outcomeOf(intent, target, why[intent.action]), verb: verb ?? doer ?? words[0] };
}

/** Quoted, negated, conditional or only told of. "If Codex …" is a polite wish. */
function rulesOut(mark: Mark, at: number, marks: Mark[]): boolean {
  if (is(mark, 'condition')) return at === 0 || !marks[at + 1]?.agent;
  return is(mark, 'literal', 'narrating') || opensQuotation(mark) || (is(mark, 'not') && !is(mark, 'filler'));
}

/** "The prompt", "a button", "it should …". */
function isAboutCode(mark: Mark, at: number, marks: Mark[]): boolean {
  const next = marks[at + 1];
  if (is(mark, 'pointer')) return is(next, 'should');
  return is(mark, 'article') && (next?.tags.size === 0 || is(next, 'widget', 'generic', 'product', 'agent'));
}

/** Not "Codex's fix" or "Codex said". */
function isDoer({ agent, form }: Mark, at: number, marks: Mark[]): boolean {
  const next = marks[at + 1];
  const isSpokenOf = is(next, 'changed', 'activity', 'statement') && !is(next, 'should', 'inspect');
  return agent !== undefined && form !== 'of' && form !== 'from' && (form === 'to' || !isSpokenOf);
}

function secondRun(
  words: Mark[],
  doer: Mark | undefined,
  isNamed: boolean,
  instruction: string,
): RoutedIntent | undefined {
  const agent = doer?.agent;
  const retries = has(words, 'retry') || (has(words, 'again', 'scratch') && has(words, 'try', 'run'));
  if (retries && (agent || has(words, 'fresh')))
    return { action: 'retry', directory: directoryOf(words), agent, instruction };
  if (!agent) return undefined;
  if (has(words, 'review', 'inspect', 'reviewer', 'aReview')) return { action: 'review', agent, instruction };
  const givesTask = has(words, 'give') && (isNamed || has(words, 'pointer', 'task'));
  const takesOver = has(words, 'takeOver') || (has(words, 'resume') && doer.form === 'plain');
  return givesTask || takesOver ? { action: 'handoff', agent, instruction } : undefined;
}

function intentAboutTask(words: Mark[], isQuestion: boolean, instruction: string): RoutedIntent | undefined {
  if (has(words, 'likeness')) return undefined;
  if (has(words, 'diff')) return { action: 'diff' };
  if (isQuestion || has(words, 'status', 'summary')) return { action: 'recall' };
  if (has(words, 'retry')) return { action: 'retry', directory: directoryOf(words), instruction };
  if (has(words, 'review')) return { action: 'review', instruction };
  return has(words, 'resume', 'goTo') ? { action: 'continue', instruction } : undefined;
}

/** In marks. Anything longer is an instruction, whatever it mentions. */
const longestDoubt = 20;
const mostOtherWords = 3;

/** A sentence that nothing reads whole, but that is plainly about a task or an agent, is worth a question. */
export function readDoubt(sentence: Sentence, context: RoutingContext): RouteOutcome | undefined {
  if (sentence.marks.length > longestDoubt) return undefined;
  const doubt =
    doubtAboutAgent(sentence, context) ??
    doubtAboutTask(sentence, context) ??
    doubtAboutTitle(sentence, context) ??
    doubtAboutRecord(sentence, context);
  if (!doubt) return undefined;
  return {
    reading: { action: 'ask', because: 'several-tasks', intended: doubt.intended },
    candidates: [...new Set(doubt.candidates)],
    why: msg`these words could be for Devam or for an agent`,
  };
}

/** "Nudge the search task." */
function doubtAboutTask(sentence: Sentence, context: RoutingContext): Doubt | undefined {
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
function doubtAboutTitle(sentence: Sentence, context: RoutingContext): Doubt | undefined {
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
function doubtAboutRecord(sentence: Sentence, context: RoutingContext): Doubt | undefined {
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

/** "Claude might do better, let it try": another agent is called on, for something unknown. */
function doubtAboutAgent(sentence: Sentence, context: RoutingContext): Doubt | undefined {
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
