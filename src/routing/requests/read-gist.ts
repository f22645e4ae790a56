import type { Context } from '../context';
import type { Intent } from '../decision';
import { lastWorkRun } from '../finder/recent-tasks';
import { resolve } from '../finder/resolve';
import { has, is, isGlue, opensQuotation, type Mark } from '../words/mark';
import type { Sentence } from '../words/mark-up';
import { givesOrder } from './gives-order';
import { outcomeOf, type Outcome } from './outcome';
import { directoryOf, why } from './read-request';
import { describedIn, topicIn } from './topic';

/** In marks. */
const longest = 32;

/**
 * For a sentence that fits no pattern and speaks of nothing in the code, but holds one of Devam's verbs beside one of
 * Devam's objects: "I'd sleep better if Codex gave this a once-over".
 */
export function readGist(sentence: Sentence, context: Context): Outcome | undefined {
  const { marks, language, text } = sentence;
  if (marks.length > longest || marks.some(rulesOut) || givesOrder(marks, language)) return undefined;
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
    (named && aboutTask(words, isQuestion, text));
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
export function isAboutCode(mark: Mark, at: number, marks: Mark[]): boolean {
  const next = marks[at + 1];
  if (is(mark, 'pointer')) return is(next, 'should');
  return is(mark, 'article') && (next?.tags.size === 0 || is(next, 'widget', 'generic', 'product', 'agent'));
}

/** Not "Codex's fix" or "Codex said". */
export function isDoer({ agent, form }: Mark, at: number, marks: Mark[]): boolean {
  const next = marks[at + 1];
  const isSpokenOf = is(next, 'changed', 'activity', 'statement') && !is(next, 'should', 'inspect');
  return agent !== undefined && form !== 'of' && form !== 'from' && (form === 'to' || !isSpokenOf);
}

function secondRun(
  words: Mark[],
  doer: Mark | undefined,
  isNamed: boolean,
  instruction: string,
): Intent | undefined {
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

function aboutTask(words: Mark[], isQuestion: boolean, instruction: string): Intent | undefined {
  if (has(words, 'likeness')) return undefined;
  if (has(words, 'diff')) return { action: 'diff' };
  if (isQuestion || has(words, 'status', 'summary')) return { action: 'recall' };
  if (has(words, 'retry')) return { action: 'retry', directory: directoryOf(words), instruction };
  if (has(words, 'review')) return { action: 'review', instruction };
  return has(words, 'resume', 'goTo') ? { action: 'continue', instruction } : undefined;
}
