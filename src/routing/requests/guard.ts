import { msg } from '../../i18n/phrase';
import type { RoutedIntent } from '../decision';
import { tags } from '../languages/language';
import { languages } from '../languages/languages';
import type { RoutingContext } from '../task-index';
import { endsClause, has, is, isGlue, type Mark } from '../words/mark';
import type { Sentence } from '../words/mark-up';
import {
  belongsToRequest,
  clausesOf,
  cutAround,
  hitOf,
  inTitle,
  isOrder,
  isStatement,
  type ClauseParts,
} from './clauses';
import { restOf, type RouteOutcome } from './outcome';
import { describedIn } from './topic';

/** These end work, replace it or start a second agent. Doing one unasked costs far more than a question. */
const drastic = new Set<RoutedIntent['action']>(['done', 'stop', 'retry', 'handoff', 'review']);

const doubts = [hasProviso, isFramed, isOneStep, isTakenBack, mayMeanAnotherTask];

/**
 * The check that every reading passes, whichever rule made it. A drastic one stands only if the whole sentence asks for
 * it, and none may lose words that were meant for an agent. Nothing is returned when the sentence is no request at all.
 */
export function guard(
  outcome: RouteOutcome,
  sentence: Sentence,
  context: RoutingContext,
): RouteOutcome | undefined {
  const { reading, verb } = outcome;
  if (!verb || reading.action === 'ask' || reading.action === 'new' || reading.task === undefined)
    return outcome;
  const intent = { ...reading, task: reading.task };
  const parts = { intent, verb, sentence, context, ...cutAround(verb, sentence.marks) };

  if (drastic.has(intent.action)) {
    if (isNegated(parts) || isAboutTheProgram(parts)) return undefined;
    if (doubts.some((doubt) => doubt(parts))) return unsure(intent, context);
  }
  const lost = lostWords(parts);
  if (lost.length === 0) return outcome;
  if (intent.action === 'done' || intent.action === 'diff' || intent.action === 'recall')
    return asksForMore(parts, lost) ? unsure(intent, context) : outcome;

  const rest = lost.every((mark) => parts.after.includes(mark)) ? restOf(parts.after, sentence) : undefined;
  const hold = intent.action === 'stop' && !corrects(parts) ? { hold: true as const } : {};
  return { ...outcome, reading: { ...intent, instruction: rest ?? sentence.text, ...hold } };
}

/** The question that offers a reading without acting on it. */
export function unsure(
  { task, ...intended }: RoutedIntent & { task: number },
  { focus = task }: RoutingContext,
): RouteOutcome {
  return {
    reading: { action: 'ask', because: 'unsure', intended },
    candidates: [...new Set([task, focus])],
    why: msg`only a part of these words asks for that`,
  };
}

/** The words of the request's clause on the side where a verb's "not", "make" or "should" stands. */
function governing({ clause, verb, sentence }: ClauseParts): Mark[] {
  const isFirst = sentence.language.head === 'first';
  return clause.filter(({ start }) => (isFirst ? start < verb.start : start > verb.start));
}

/** "I do not want codex to review this", "no codex review", "codex incelesin demedim". A "no" can also just answer. */
function isNegated(parts: ClauseParts): boolean {
  const words = governing(parts);
  const rulesOutAgent = words.some((mark) => is(mark, 'instead') && is(mark, 'filler'));
  if (rulesOutAgent && !has(parts.sentence.marks, 'agent', 'otherAgent')) return true;
  const isNoun = parts.intent.action === 'review' && words.length === 2 && is(words[1], 'agent');
  return words.some((mark) => is(mark, 'not', 'against') && (isNoun || !is(mark, 'filler')));
}

const ofDevam = tags('agent theAgent otherAgent task taskNumber thing fresh same scratch');

/** "Make it retry", "add a retry", "retry ekle": with no agent, task or directory named, these are about the code. */
function isAboutTheProgram(parts: ClauseParts): boolean {
  const { intent, verb, sentence } = parts;
  if (intent.action === 'review' || intent.action === 'handoff' || has(sentence.marks, ...ofDevam))
    return false;
  const words = governing(parts);
  if (has(words, 'run')) return false;
  if (sentence.language.head === 'first' && has(words, 'pointer')) return !has(words, 'give');
  const isObject =
    has(words, 'create', 'use', 'article') || (intent.action === 'retry' && has(words, 'stop'));
  return isObject && !verb.text.includes(' ');
}

/** "Close it once the tests pass", "codex yarın incelesin", "should codex take over?", "let it try in parallel". */
function hasProviso(parts: ClauseParts): boolean {
  const { intent, clause, before, after, sentence } = parts;
  const isLast = sentence.language.head === 'last';
  if (is(clause[0], 'wondering') && sentence.text.includes('?')) return true;
  if (intent.action !== 'review' && has(sentence.marks, 'alongside')) return true;
  const neighbours = [
    clausesOf(before)
      .at(-1)
      ?.at(isLast ? -1 : 0),
    after.find((mark) => !isGlue(mark)),
  ];
  return [...clause, ...neighbours].some(
    (mark) =>
      mark !== undefined &&
      (is(mark, 'proviso') || (isLast && is(mark, 'condition') && !is(mark, 'filler'))) &&
      // "Ask codex if it is safe" is the question itself.
      !(intent.action === 'review' && mark.text === 'if') &&
      !inTitle(mark, parts),
  );
}

/** "I doubt codex should review this", "codex'e devretmek kötü fikir": words that Devam does not know frame it. */
function isFramed(parts: ClauseParts): boolean {
  const words = governing(parts);
  const isInstruction = is(words.at(-1), 'wish') || words.at(-1)?.form === 'third';
  const isPoliteWish = parts.clause.some((mark, at, all) => mark.text === 'if' && is(all[at + 1], 'agent'));
  if (isInstruction || isPoliteWish) return false;
  return words.some((mark, at) => {
    if (is(mark, 'period')) return mark.form === 'plain' && !has(words, 'task', 'thing');
    if (is(mark, 'not')) return at > 0 && !is(words[at - 1], 'filler');
    const isCommon = languages.some(({ stopWords }) => stopWords.has(mark.text));
    return mark.tags.size === 0 && !isCommon && !hitOf(mark, parts);
  });
}

/** "Run the tests, then mark this done", "review it with codex, then fix what it finds". */
function isOneStep(parts: ClauseParts): boolean {
  const { intent, before, after } = parts;
  const earlier = clausesOf(before);
  const last = earlier.at(-1);
  if (last && !has(last, 'stop') && is(before.at(-1), 'then') && !endsClause(before.at(-2))) return true;
  const thenFixes = after.some((mark, at) => is(mark, 'then') && is(after[at + 1], 'fix'));
  return (intent.action === 'review' && thenFixes) || earlier.some((clause) => isOrder(clause, parts));
}

/** "Close the task, no wait, don't". Whoever adds "never mind" to "stop" still means it. */
function isTakenBack({ intent, after }: ClauseParts): boolean {
  const [only, another] =
    clausesOf(after)
      .at(-1)
      ?.filter((mark) => !isGlue(mark)) ?? [];
  return intent.action !== 'stop' && (has(after, 'retraction') || (is(only, 'not') && !another));
}

/** "The search one died, give it another go", "stop this and rerun the search one". */
function mayMeanAnotherTask({ intent, before, after, sentence, context }: ClauseParts): boolean {
  const clauses = [
    ...(intent.task === context.focus ? clausesOf(before) : []),
    ...(intent.action === 'stop' ? clausesOf(after) : []),
  ];
  return clauses.some((clause) => {
    const described = has(clause, 'thing', 'task') ? describedIn(clause, sentence, context) : undefined;
    return described?.task !== undefined && described.task !== intent.task;
  });
}

/** The words that are neither part of the request nor of the instruction that it passes on. */
function lostWords(parts: ClauseParts): Mark[] {
  const { intent, before, sentence } = parts;
  const instruction = 'instruction' in intent ? intent.instruction : undefined;
  const passedFrom = instruction === undefined ? Infinity : sentence.text.lastIndexOf(instruction);
  if (passedFrom === 0) return [];
  const earlier = before.filter((mark) => isUnknown(mark) && !belongsToRequest(mark, parts));
  return [...earlier, ...lostWithin(parts), ...lostAfter(parts)].filter(
    (mark) => mark.start < passedFrom && !is(mark, 'break', 'and'),
  );
}

function lostWithin(parts: ClauseParts): Mark[] {
  const { intent, clause } = parts;
  const passesWords = ['review', 'handoff', 'retry'].includes(intent.action) || has(clause, 'tell');
  // "Continue billing with the backfill" names the task, and then the next step.
  const title = clause.findIndex((mark) => isUnknown(mark) && inTitle(mark, parts));
  const step = title < 0 ? -1 : clause.findIndex((mark, at) => at > title && is(mark, 'with'));
  return clause.filter(
    (mark, at) =>
      isUnknown(mark) &&
      ((step >= 0 && at > step && !inTitle(mark, parts)) || (passesWords && !hitOf(mark, parts))),
  );
}

function lostAfter(parts: ClauseParts): Mark[] {
  const { intent, after } = parts;
  const isMessage = intent.action === 'continue';
  if (isMessage && after[0]?.text.startsWith(':')) return after;
  const orders = clausesOf(after).filter((clause) => isOrder(clause, parts));
  const others = after.filter((mark) => (isMessage && is(mark, 'reply')) || !belongsToRequest(mark, parts));
  // "The author and repository task": the name goes on.
  const isName = is(after[0], 'and') && others.every((mark) => hitOf(mark, parts));
  return [...orders.flat(), ...(isName ? [] : others)];
}

function isUnknown(mark: Mark): boolean {
  return mark.tags.size === 0 || is(mark, 'literal', 'generic', 'widget');
}

/** "Show the diff and add a test", "close the task, delete the temp files". "It shipped" asks for nothing. */
function asksForMore(parts: ClauseParts, lost: Mark[]): boolean {
  const { intent, clause, after, sentence } = parts;
  if (lost.some((mark) => clause.includes(mark))) return true;
  const more = clausesOf(after).filter((each) => each.some((mark) => lost.includes(mark)));
  if (more.length === 0) return false;
  if (after[0]?.text === ':' || more.some((each) => isOrder(each, parts))) return true;
  const goesOn = is(
    after.find((mark) => !is(mark, 'break')),
    'and',
  );
  return (
    intent.action === 'done' &&
    (goesOn || more.some((each) => !isStatement(each, sentence) || has(each, 'task')))
  );
}

/** "Stop, use the other file" says how to go on. "Stop, it is deleting rows" must not set the agent going again. */
function corrects(parts: ClauseParts): boolean {
  const { after } = parts;
  return has(after, 'correction', 'instead') || clausesOf(after).some((clause) => isOrder(clause, parts));
}
