import { addDays, dayOf } from '../calendar';
import type { Context } from '../context';
import type { Intent } from '../decision';
import { lastWorkRun } from '../finder/recent-tasks';
import { has, is, isGlue, type Mark, type Period } from '../words/mark';
import type { Sentence } from '../words/mark-up';
import { findRequest } from './find-request';
import { outcomeOf, type Outcome } from './outcome';
import { namesTask, type Request } from './request';
import type { Placed } from './request-from';
import { restOf } from './rest-of';

/** Continue, review, hand off, retry, recall, diff, stop or done: whatever is asked about existing work. */
export function readRequest(sentence: Sentence, context: Context): Outcome | undefined {
  const placed = findRequest(sentence, context);
  if (!placed) return undefined;
  const { request, after } = placed;
  const intent = intentOf(placed, sentence, context);
  if (!intent) return undefined;
  if (intent.action === 'recall' && intent.from && !isAboutOneTask(request))
    return { reading: intent, candidates: [], why: 'asks about a period' };
  const outcome = outcomeOf(intent, request.target, why[intent.action]);
  return { ...outcome, verb: request.verb, rest: restOf(after, sentence) };
}

export const why: Record<Intent['action'], string> = {
  continue: 'goes back to a task',
  review: 'asks for a review',
  handoff: 'gives the work to another agent',
  retry: 'asks for a new attempt',
  recall: 'asks about a task',
  diff: 'asks for the changes',
  stop: 'asks to stop',
  done: 'closes the task',
};

function intentOf(placed: Placed, sentence: Sentence, context: Context): Intent | undefined {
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

function instructionOf({ before, request, after }: Placed, sentence: Sentence): string | undefined {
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

function sinceLastWorkingDay({ now, timeZone }: Context): Period {
  const today = dayOf(now, timeZone);
  const sinceFriday = [2, 3][new Date(today).getUTCDay()];
  return { from: addDays(today, -(sinceFriday ?? 1)), to: today };
}
