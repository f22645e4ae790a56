import { msg, type Text } from '../../i18n/phrase';
import { addDays, dayOf } from '../calendar';
import type { RoutedIntent } from '../decision';
import { lastWorkRun } from '../finder/rank';
import type { RoutingContext } from '../task-index';
import { has, is, isGlue, opensQuotation, type Mark, type Period } from '../words/mark';
import type { Sentence } from '../words/mark-up';
import { findRequest, type PlacedRequest } from './find-request';
import { outcomeOf, restOf, type RouteOutcome } from './outcome';
import { namesTask, type Request } from './request';

/** Continue, review, hand off, retry, recall, diff, stop or done: whatever is asked about existing work. */
export function readRequest(sentence: Sentence, context: RoutingContext): RouteOutcome | undefined {
  const placed = findRequest(sentence, context);
  if (!placed) return undefined;
  const { request, after } = placed;
  const intent = intentOf(placed, sentence, context);
  if (!intent) return undefined;
  if (intent.action === 'recall' && intent.from && !isAboutOneTask(request))
    return { reading: intent, candidates: [], why: msg`asks about a period` };
  const outcome = outcomeOf(intent, request.target, why[intent.action]);
  return { ...outcome, verb: request.verb, rest: restOf(after, sentence) };
}

export const why: Record<RoutedIntent['action'], Text> = {
  continue: msg`goes back to a task`,
  review: msg`asks for a review`,
  handoff: msg`gives the work to another agent`,
  retry: msg`asks for a new attempt`,
  recall: msg`asks about a task`,
  diff: msg`asks for the changes`,
  remember: msg`asks to remember something`,
  stop: msg`asks to stop`,
  done: msg`closes the task`,
};

function intentOf(
  placed: PlacedRequest,
  sentence: Sentence,
  context: RoutingContext,
): RoutedIntent | undefined {
  const { pattern, doer, author, marks, mention, target } = placed.request;
  const instruction = instructionOf(placed, sentence);
  const agent = doer?.id;
  // An idle agent should hear a bare "go on".
  const toResume = namesTask(placed.request) || target.task !== context.focus ? instruction : sentence.text;
  switch (pattern.action) {
    case 'continue':
      return { action: 'continue', instruction: pattern.needs.includes('work') ? sentence.text : toResume };
    case 'review':
      return { action: 'review', agent, author, instruction };
    case 'handoff': {
      const last = lastWorkRun(context.tasks.cards.get(target.task ?? NaN))?.agent;
      const next = agent ?? context.agents.find(({ id }) => id !== last && id !== 'shell')?.id;
      if (next === undefined) return undefined;
      return next === last
        ? { action: 'continue', instruction: instruction ?? toResume }
        : { action: 'handoff', agent: next, instruction };
    }
    case 'retry':
      return { action: 'retry', directory: directoryOf(marks), agent, instruction };
    case 'recall':
      return {
        action: 'recall',
        ...(mention.period ?? (has(marks, 'standup') ? sinceLastWorkingDay(context) : {})),
      };
    case 'done':
      // "The task is done?" asks.
      return {
        action: pattern.needs[0] === 'finished' && placed.after[0]?.text.includes('?') ? 'recall' : 'done',
      };
    default:
      return { action: pattern.action };
  }
}

function instructionOf({ before, request, after }: PlacedRequest, sentence: Sentence): string | undefined {
  const { text, language } = sentence;
  if (request.carriesWork)
    return language.head === 'first' && before.every(isGlue) ? text.slice(request.verb.start).trim() : text;
  // What went wrong is worth telling a new run, but not the agent of another task.
  const remarks = request.pattern.action !== 'continue' && !before.every(isGlue);
  return remarks && before.length > 0 ? text : restOf(after, sentence);
}

export function directoryOf(marks: Mark[]): 'same' | 'fresh' {
  const named =
    marks.findLast((mark) => is(mark, 'same', 'fresh')) ?? marks.find((mark) => is(mark, 'scratch'));
  return named && !is(named, 'same') ? 'fresh' : 'same';
}

/** "Yesterday's task" is one task if only one was worked on; "yesterday" is all of them. */
function isAboutOneTask({ mention, target }: Request): boolean {
  if (mention.name !== undefined || mention.number !== undefined) return true;
  const isAlone = target.candidates.length === 1 && target.task !== undefined;
  return mention.noun === 'task' && (isAlone || mention.pick === 'pointer');
}

function sinceLastWorkingDay({ now, timeZone }: RoutingContext): Period {
  const today = dayOf(now, timeZone);
  const sinceFriday = [2, 3][new Date(today).getUTCDay()];
  return { from: addDays(today, -(sinceFriday ?? 1)), to: today };
}

/** A question about some days that no pattern fits. */
export function readPeriod(sentence: Sentence): RouteOutcome | undefined {
  const [mark, another] = sentence.marks.filter((each) => each.period);
  if (!mark || another || !(standsAlone(mark, sentence) || isAskedAbout(mark, sentence))) return undefined;
  return { reading: { action: 'recall', ...mark.period }, candidates: [], why: msg`asks about a period` };
}

/** "Yesterday", "last week's work?" */
function standsAlone(period: Mark, { marks, text }: Sentence): boolean {
  const others = marks.filter((mark) => mark !== period && !is(mark, 'break'));
  if (others.length === 0) return !/^\d+-/.test(period.text);
  return text.trimEnd().endsWith('?') && others.every((mark) => is(mark, 'thing', 'about'));
}

/** "For my timesheet: what did we crank out on Friday?" The verb may be one that Devam does not know. */
function isAskedAbout(period: Mark, { marks, language }: Sentence): boolean {
  const question = marks.slice(marks.findLastIndex(opensQuotation) + 1);
  const content = question.filter((mark) => !isGlue(mark));
  const verb =
    language.head === 'last'
      ? content.at(-1)
      : question.find((mark, at) => is(question[at - 1], 'speaker') || is(mark, 'failed', 'finished'));
  const belongs = (mark: Mark) =>
    is(
      mark,
      'period',
      'asks',
      'activity',
      'status',
      'task',
      'about',
      'show',
      'summary',
      'failed',
      'finished',
    ) ||
    (mark === verb && mark.tags.size === 0);
  const listsWork = has(content, 'show') && has(content, 'about');
  const hasVerb =
    listsWork || has(content, 'status') || (has(content, 'asks') && verb !== undefined && verb !== period);
  return content.includes(period) && hasVerb && content.every(belongs);
}
