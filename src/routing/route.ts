import { msg, type Text } from '../i18n/phrase';
import type { Decision, Interpretation } from './decision';
import { recentTasks } from './finder/rank';
import { asMessage, choose, isLong, likeliest, sureEnough, unsure, type Plan } from './requests/choose';
import { interpret } from './requests/interpret';
import { labelOf, restOf } from './requests/labels';
import { isPlain, type Reading } from './requests/readings';
import { bySteps, thenOnNewTask } from './requests/steps';
import { byPhrase } from './requests/unattended';
import { vetoOf } from './requests/veto';
import type { RoutingContext } from './task-index';
import { has, is, isGlue, wordsIn } from './words/mark';
import { markUp, type Sentence } from './words/mark-up';

const mostSteps = 4;

/**
 * Decides what a person's words ask for. The text is cut into marks (words or phrases, each tagged with what it may
 * mean). Every request is scored against every task that the words could name. A clear winner is acted on, unless it is
 * vetoed, and anything else gets a question. Words that are not for Devam go to the agent unchanged.
 */
export function route(text: string, context: RoutingContext): Decision {
  const sentence = markUp(text, context);
  const { steps, reading } = text.trim() ? plan(sentence, context, mostSteps) : nothingSaid(context);
  const [first, ...next] = steps;
  const named =
    first.action === 'ask'
      ? first.candidates
      : first.task === undefined
        ? []
        : [first.task, ...(reading?.addressee.target.candidates ?? [])];
  return {
    ...first,
    ...(next.length > 0 && { next }),
    language: sentence.language.code,
    why: whyOf(first, reading),
    candidates: [...new Set(named)],
  };
}

function nothingSaid(context: RoutingContext): Plan {
  const candidates = recentTasks(context).map(({ number }) => number);
  return { steps: [{ action: 'ask', because: 'empty', candidates }], probability: 1 };
}

/** `room` is how many steps it may have. */
function plan(sentence: Sentence, context: RoutingContext, room: number): Plan {
  const found =
    byPhrase(sentence, context) ??
    byNumber(sentence, context, room) ??
    byLabel(sentence, context, room) ??
    byModel(sentence, context, room);
  return room > 1 ? thenOnNewTask(found, context, plan) : found;
}

/** "#10 add a header row", "10: add a header row". */
function byNumber(sentence: Sentence, context: RoutingContext, room: number): Plan | undefined {
  const [first, ...after] = sentence.marks;
  const task = first?.value;
  if (task === undefined || !/^\s*(#\d+[:,]?|\d+:)\s/.test(sentence.text)) return undefined;
  const instruction = restOf(after, sentence);
  const card = context.tasks.cards.get(task);
  const hasHash = is(first, 'taskNumber');
  // "404: not found", "1: yes 2: no" and "#2 is wrong" are about the code or a list, and "#4 done" is one request.
  const isWhole =
    (is(after[0], 'statement', 'and') && !is(after[0], 'should')) ||
    is(after[0], 'finished', 'taskNumber') ||
    (hasHash && after.length === 1 && !is(after[0], 'literal', 'reply'));
  if (/\s#?\d+:\s|\n\s*#\d+\s/.test(instruction ?? '')) return asMessage(sentence, context);
  if (!instruction || isWhole || (!card && !hasHash)) return undefined;

  const intended = { action: 'continue', instruction } as const;
  if (!card)
    return { steps: [{ action: 'ask', because: 'no-such-task', intended, candidates: [] }], probability: 1 };
  const mayAnswerList = !hasHash && task !== context.focus && (card.status !== 'open' || after.every(isGlue));
  return mayAnswerList
    ? unsure([[{ ...intended, task }]], context)
    : within(task, instruction, context, room);
}

/** "Csv export: …", "new task in api: …", "remember: …". The label is read alone, so nothing after it can change it. */
function byLabel(sentence: Sentence, context: RoutingContext, room: number): Plan | undefined {
  const label = labelOf(sentence, context);
  const [reading] = label && !/^\s*\d+:/.test(label.text) ? likeliest(label, context) : [];
  if (!reading || isPlain(reading) || reading.probability < sureEnough.other) return undefined;
  const { request, probability } = reading;
  if (!['message', 'new', 'remember'].includes(request)) return undefined;

  const starts = reading.addressee.words.map(({ start }) => start);
  const words = sentence.marks.filter(({ start }) => starts.includes(start));
  const read = { request, addressee: { ...reading.addressee, words }, sentence, context };
  // "New file: utils.rs" and "commit that, then new task: …" are more than they seem.
  if (request === 'new' && vetoOf(read)) return undefined;
  const step = interpret(read);
  if (step?.action !== 'continue') return step && { steps: [step], probability, reading };
  return step.instruction && step.instruction !== sentence.text && !step.agent && !step.options
    ? { ...within(step.task, step.instruction, context, room), reading }
    : { steps: [step], probability, reading };
}

/** Words that are addressed to a task may still ask something of Devam, but only about that task. */
function within(task: number, text: string, context: RoutingContext, room: number): Plan {
  const there = { ...context, focus: task, isAddressed: true };
  const sentence = markUp(text, there);
  const inner = byPhrase(sentence, there) ?? byModel(sentence, there, room);
  const [first] = inner.steps;
  const message = { action: 'continue', task, instruction: text } as const;
  if (first.action === 'ask' && first.because === 'unsure' && first.candidates.every((each) => each === task))
    return unsure([[message], ...first.options], there);
  return first.task === task ? inner : { steps: [message], probability: 1 };
}

/** One request, or a list of them. The model's guess that it is a list counts for more the better the sentence cuts. */
function byModel(sentence: Sentence, context: RoutingContext, room: number): Plan {
  const readings = likeliest(sentence, context);
  const guess = readings.find(({ request }) => request === 'several')?.probability ?? 0;
  const singles = readings.flatMap((each) =>
    each.request === 'several' ? [] : { ...each, probability: each.probability / (1 - guess) },
  );
  const single = choose(singles, sentence, context);
  const mayBeList = guess > 0.01 || has(sentence.marks, 'then', 'whenDone', 'runChecks', 'openPr');
  const list = room > 1 && mayBeList ? bySteps(sentence, context, room, plan) : undefined;
  const backed = list?.isSpeltOut ? Infinity : guess * (list?.fit ?? (room > 1 ? 0.15 : 1));
  const share = 1 - (1 - guess) / (backed + 1 - guess);

  // Stopping is urgent and comes first either way. Words that may be only a remark are then held, and not sent.
  const [stop, other] = [single, list].map((each) => each?.steps[0]);
  const stopsAnyway = stop?.action === 'stop' && other?.action === 'stop' && stop.task === other.task;
  if (list && share >= (stopsAnyway ? 0.5 : sureEnough.other)) return list;
  const namesNothing =
    !has(sentence.marks, 'agent', 'task', 'taskNumber') &&
    !is(wordsIn(sentence.marks)[0], 'close', 'stop', 'mark', 'finished');
  const isForAgent =
    !list &&
    single.reading &&
    isPlain(single.reading) &&
    (share < (namesNothing ? 0.9 : 0.6) || isLong(sentence));
  if (stopsAnyway || isForAgent || share < 0.25) return single;
  const options = singles.slice(0, 2).flatMap(({ step }) => (step && step.action !== 'ask' ? [[step]] : []));
  return unsure([...(list ? [list.steps] : []), ...options], context);
}

function whyOf({ action }: Interpretation, reading: Reading | undefined): Text {
  const isForAgent = reading && isPlain(reading);
  if (action === 'ask') return msg`these words can be read in several ways`;
  if (action === 'new') return isForAgent ? msg`there is no current task` : msg`asks for a new task`;
  if (isForAgent) return msg`a follow-up for the agent`;
  return reading?.addressee.by === 'focus' ? msg`a request about the current work` : msg`names a task`;
}
