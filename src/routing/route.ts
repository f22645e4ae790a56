import { msg } from '../i18n/phrase';
import type { Decision } from './decision';
import { recentTasks } from './finder/rank';
import { guard, unsure } from './requests/guard';
import { readDoubt, readGist } from './requests/guess';
import type { RouteOutcome } from './requests/outcome';
import { readAddressed, readAgain, readNumbered, readTitle, readTopic } from './requests/read-message';
import { readAsGoal, readNewTask } from './requests/read-new-task';
import { readRemember } from './requests/read-remember';
import { readPeriod, readRequest } from './requests/read-request';
import type { RoutingContext } from './task-index';
import { markUp, type Sentence } from './words/mark-up';

/**
 * Decides what a person's words ask for. Whatever is not clearly addressed to Devam is for the agent, unchanged.
 * The text is cut into marks (words or phrases, each tagged with what it may mean), the readers in `requests/` are
 * tried in order, and `guard` checks what the first of them found.
 */
export function route(text: string, context: RoutingContext): Decision {
  const sentences = markUp(text, context);
  const [likeliest] = sentences;
  if (!text.trim()) {
    const candidates = recentTasks(context)
      .slice(0, 8)
      .map((card) => card.number);
    return decide(
      { reading: { action: 'ask', because: 'empty' }, candidates, why: msg`nothing was typed` },
      likeliest,
    );
  }
  const first = read(sentences, context) ?? guess(likeliest, context);
  const outcome = first && complete(first, context);
  if (outcome) return decide(outcome, first.sentence);

  const { focus } = context;
  if (focus === undefined) return decide(readAsGoal(likeliest), likeliest);
  const reading = { action: 'continue', task: focus, instruction: text } as const;
  return decide({ reading, candidates: [focus], why: msg`a follow-up for the agent` }, likeliest);
}

interface ReadSentence {
  outcome: RouteOutcome;
  sentence: Sentence;
}

function read(sentences: [Sentence, ...Sentence[]], context: RoutingContext): ReadSentence | undefined {
  for (const sentence of sentences) {
    const asked = readRemember(sentence, context) ?? readNewTask(sentence) ?? readRequest(sentence, context);
    const numbered = sentence === sentences[0] ? readNumbered(sentence, context) : undefined;
    if (numbered && !(sentence.marks.length <= 3 && isRequestAbout(asked, numbered)))
      return { outcome: numbered, sentence };
    const outcome = findsNoTask(asked)
      ? // The name may have been cut in the wrong place.
        (readTopic(sentence, context) ?? asked)
      : (asked ??
        readPeriod(sentence) ??
        readAgain(sentence, context) ??
        readTopic(sentence, context) ??
        readAddressed(sentence, context) ??
        readTitle(sentence, context));
    // A less likely language must not read past the "not" of the likeliest.
    if (outcome)
      return sentence === sentences[0] || guard(outcome, sentences[0], context)
        ? { outcome, sentence }
        : undefined;
  }
  return undefined;
}

function guess(sentence: Sentence, context: RoutingContext): ReadSentence | undefined {
  const outcome = readGist(sentence, context) ?? readDoubt(sentence, context);
  return outcome && { outcome, sentence };
}

/** "#4 done" and "#4 status" are whole requests, and no words for the agent of task 4. */
function isRequestAbout(asked: RouteOutcome | undefined, numbered: RouteOutcome): boolean {
  const { reading } = asked ?? {};
  return (
    reading?.action !== 'continue' &&
    reading !== undefined &&
    'task' in reading &&
    reading.task === numbered.candidates[0]
  );
}

function findsNoTask(outcome: RouteOutcome | undefined): boolean {
  const reading = outcome?.reading;
  return (
    reading?.action === 'ask' && reading.because === 'no-such-task' && reading.intended?.action !== 'remember'
  );
}

/**
 * Guards a reading, and reads what follows it. In "go back to the routing task and have codex review it", the first
 * request only says where the second applies. Two requests that each do something get a question.
 */
function complete({ outcome, sentence }: ReadSentence, context: RoutingContext): RouteOutcome | undefined {
  const first = guard(outcome, sentence, context);
  const { rest } = outcome;
  const reading = first?.reading;
  if (rest === undefined || !reading || !('task' in reading) || reading.task === undefined) return first;
  const { action, task } = reading;
  if (action !== 'continue' && action !== 'stop' && action !== 'done') return first;

  const there = { ...context, focus: task };
  const next = read(markUp(rest, there), there);
  const second = next && complete(next, there);
  if (!second) return first;
  const then = second.reading;
  const isSame = then.action === action && 'task' in then && then.task === task;
  if (then.action === 'new' || (isSame && action !== 'stop')) return first;
  if (then.action === 'ask') return then.because === 'unsure' && action === 'continue' ? second : first;

  const leadsInto =
    action === 'continue' ||
    (action === 'stop' && ['stop', 'handoff', 'retry'].includes(then.action) && then.task === task);
  const passed = 'instruction' in reading ? reading.instruction : undefined;
  if (leadsInto && (passed === undefined || passed === rest)) return second;
  return action === 'stop' && (isSame || then.action === 'continue') && then.task === task
    ? first
    : unsure({ ...reading, task }, context);
}

function decide({ reading, candidates, why }: RouteOutcome, { language }: Sentence): Decision {
  return { ...reading, language: language.code, why, candidates };
}
