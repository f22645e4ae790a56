import { msg, type Text } from '../i18n/phrase';
import type { Decision, Interpretation } from './decision';
import { recentTasks } from './finder/rank';
import { addresseesIn } from './requests/addressees';
import { interpret } from './requests/interpret';
import { colonIn, restOf } from './requests/labels';
import { readingsOf, type Reading } from './requests/readings';
import { isOrder, isProviso, vetoOf } from './requests/veto';
import type { RoutingContext } from './task-index';
import { clausesOf, endsClause, has, is, isGlue } from './words/mark';
import { markUp, type Sentence } from './words/mark-up';

/** What some words ask for, in order, and how likely that is. */
interface Plan {
  steps: [Interpretation, ...Interpretation[]];
  probability: number;
  reading?: Reading;
}

/** These end work, replace it or start a second agent. Doing one unasked costs far more than a question. */
const drastic = new Set<string>(['done', 'stop', 'retry', 'handoff', 'rival', 'review']);

/** How likely a reading must be to be acted on without a question. */
const sureEnough = { drastic: 0.8, other: 0.6 };
const mostSteps = 4;

/**
 * Decides what a person's words ask for. The text is cut into marks (words or phrases, each tagged with what it may
 * mean). Every request is scored against every task that the words could name. A clear winner is acted on, unless it is
 * vetoed, and anything else gets a question. Words that are not for Devam go to the agent unchanged.
 */
export function route(text: string, context: RoutingContext): Decision {
  const sentence = markUp(text, context);
  const empty = () =>
    ({
      action: 'ask',
      because: 'empty',
      candidates: recentTasks(context)
        .slice(0, 8)
        .map(({ number }) => number),
    }) as const;
  const { steps, reading }: Plan = text.trim()
    ? plan(sentence, context, mostSteps)
    : { steps: [empty()], probability: 1 };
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

function plan(sentence: Sentence, context: RoutingContext, room: number): Plan {
  return (
    byNumber(sentence, context, room) ?? byLabel(sentence, context, room) ?? byModel(sentence, context, room)
  );
}

/** "#10 add a header row", "10: add a header row". */
function byNumber(sentence: Sentence, context: RoutingContext, room: number): Plan | undefined {
  const [first, ...after] = sentence.marks;
  const task = first?.value;
  if (task === undefined || !/^\s*(#\d+[:,]?|\d+:)\s/.test(sentence.text)) return undefined;
  const instruction = restOf(after, sentence);
  const card = context.tasks.cards.get(task);
  const hasHash = is(first, 'taskNumber');
  const isSubject = is(after[0], 'statement', 'and') && !is(after[0], 'should');
  // "404: not found", "1: yes 2: no" and "#2 is wrong" are about the code or a list, and "#4 done" is one request.
  const isWhole =
    isSubject ||
    is(after[0], 'finished') ||
    (hasHash && after.length === 1 && !is(after[0], 'literal', 'reply'));
  if (/\s#?\d+:\s|\n\s*#\d+\s/.test(instruction ?? '')) return plainly(sentence, context);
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
  if (
    !reading ||
    reading.probability < sureEnough.other ||
    !['continue', 'new', 'remember'].includes(reading.request)
  )
    return undefined;
  // "New file: utils.rs" and "new: true" label something else.
  if (reading.request === 'new' && vetoOf({ ...reading, sentence, context })) return undefined;
  if (
    reading.request === 'new' &&
    !has(sentence.marks, 'newTask', 'task') &&
    readingsOf(sentence, context)[0]?.request === 'message' &&
    context.focus !== undefined
  )
    return undefined;
  const words = sentence.marks.filter(({ start }) =>
    reading.addressee.words.some((mark) => mark.start === start),
  );
  const step = interpret({ ...reading, addressee: { ...reading.addressee, words }, sentence, context });
  if (step?.action !== 'continue')
    return step && { steps: [step], probability: reading.probability, reading };
  return words.length > 0 && step.instruction && step.instruction !== sentence.text
    ? { ...within(step.task, step.instruction, context, room), reading }
    : undefined;
}

export function labelOf(sentence: Sentence, context: RoutingContext): Sentence | undefined {
  const colon = sentence.marks[colonIn(sentence)];
  const hasRest = colon && colon.start > 0 && sentence.text.slice(colon.start + 1).trim() !== '';
  return hasRest ? markUp(`${sentence.text.slice(0, colon.start).trimEnd()}:`, context) : undefined;
}

/** Words that are addressed to a task may still ask something of Devam, but only about that task. */
function within(task: number, text: string, context: RoutingContext, room: number): Plan {
  const there = { ...context, focus: task };
  const inner = byModel(markUp(text, there), there, room);
  const [first] = inner.steps;
  const isAboutIt =
    first.task === task ||
    (first.action === 'ask' && first.because === 'unsure' && first.candidates.every((each) => each === task));
  return isAboutIt ? inner : { steps: [{ action: 'continue', task, instruction: text }], probability: 1 };
}

function byModel(
  sentence: Sentence,
  context: RoutingContext,
  room: number,
  readings = likeliest(sentence, context),
): Plan {
  const [best, ...others] = readings;
  const options = readings.slice(0, 3).flatMap(({ step }) => (step && step.action !== 'ask' ? [[step]] : []));
  if (!best) return unsure([], context);
  const { request, step, probability } = best;
  const dropsWords =
    request === 'continue' &&
    best.addressee.by !== 'focus' &&
    step?.action === 'continue' &&
    step.instruction !== sentence.text;
  const isChecked =
    drastic.has(step?.action ?? '') || ['diff', 'recall', 'new'].includes(request) || dropsWords;
  const veto = isChecked ? vetoOf({ ...best, sentence, context }) : undefined;
  if (veto === 'negated')
    return context.focus === undefined ? unsure([], context) : plainly(sentence, context);

  if (request === 'several' || veto === 'steps') {
    const split = room > 1 ? bySteps(sentence, context, room) : undefined;
    // Stopping is urgent and comes first either way. Words that may be only a remark are then held, and not sent.
    const mayJustStop = others[0]?.request === 'stop' && probability < sureEnough.drastic;
    if (request === 'several' && (!split || mayJustStop) && probability < 0.85) {
      const rest = others.map((each) => ({ ...each, probability: each.probability / (1 - probability) }));
      return byModel(sentence, context, 1, rest);
    }
    if (split && request === 'several' && probability >= sureEnough.other) return split;
    return unsure([...(split ? [split.steps] : []), ...options], context);
  }
  const bar = drastic.has(step?.action ?? '') && request !== 'review' ? sureEnough.drastic : sureEnough.other;
  const isStop = request === 'stop' && others[0]?.request === 'several';
  // A message that may well be for another task gets a question.
  const isContested =
    request === 'message' && others[0]?.request === 'continue' && others[0].probability > 0.3;
  const isSure = !isContested && probability + (isStop ? (others[0]?.probability ?? 0) : 0) >= bar;
  return step && !veto && (isSure || step.action === 'ask')
    ? { steps: [step], probability, reading: best }
    : unsure(options, context);
}

/** The readings worth a thought, best first. Those that come to the same thing count as one. */
function likeliest(sentence: Sentence, context: RoutingContext): (Reading & { step?: Interpretation })[] {
  const merged = new Map<string, Reading & { step?: Interpretation }>();
  for (const reading of readingsOf(sentence, context).filter(({ probability }) => probability > 0.005)) {
    const step = interpret({ ...reading, sentence, context });
    const key = step ? `${step.action} ${step.task}` : reading.request;
    const same = merged.get(key);
    if (same) same.probability += reading.probability;
    else merged.set(key, { ...reading, step });
  }
  return [...merged.values()].sort((a, b) => b.probability - a.probability);
}

/** The likeliest way to cut a sentence into a first step and the rest, each of which is clear by itself. */
function bySteps(sentence: Sentence, context: RoutingContext, room: number): Plan | undefined {
  if (has(sentence.marks, 'retraction')) return undefined;
  let best: Plan | undefined;
  for (const [left, right] of cutsOf(sentence, context)) {
    const [opening, rest] = [markUp(left, context), markUp(right, context)];
    const first = plan(opening, context, 1);
    const [step] = first.steps;
    // What follows a new task could only be about a task that does not exist yet.
    if (step.action === 'ask' || step.action === 'new') continue;
    const later = plan(
      rest,
      { ...context, focus: step.action === 'done' ? context.focus : (step.task ?? context.focus) },
      room - 1,
    );
    const [second] = later.steps;
    const [tells, thenTells] = [first, later].map(
      ({ reading, steps }) => reading?.request === 'message' && steps.length === 1,
    );
    const ends = opening.marks.filter((mark) => !isGlue(mark));
    const isCondition = isProviso(ends[0], opening) || isProviso(ends.at(-1), opening);
    // \"The regex worries me, have claude review it\" is a remark and one request.
    const link = sentence.marks.filter(({ start }) => start >= left.length).slice(0, 2);
    const isRemark =
      tells && !has(link, 'and') && !clausesOf(opening.marks).some((clause) => isOrder(clause, opening));
    // In "log it and retry" and "write the test and stop", the second half is the agent's too.
    const mayBeAgents =
      tells &&
      (second.action === 'stop' ||
        (!has(rest.marks, 'agent', 'task', 'taskNumber', 'pointer', 'fresh', 'review', 'diff', 'thing') &&
          later.reading?.addressee.by === 'focus'));
    const isOneThing =
      second.task === step.task &&
      (step.action === 'done' ||
        step.action === second.action ||
        (thenTells && ['handoff', 'retry', 'rival'].includes(step.action)));
    if (
      later.steps.some(({ action }) => action === 'ask') ||
      (tells && thenTells) ||
      isCondition ||
      isRemark ||
      mayBeAgents ||
      isOneThing
    )
      continue;
    const probability =
      first.probability *
      later.probability *
      (tells || thenTells ? 0.6 : 1) *
      (later.steps.length > 1 ? 1.1 : 1);
    // In "go back to it and have codex review it" and "stop and hand it over", the second step does it all.
    const leadsInto =
      second.task === step.task &&
      !('instruction' in step && step.instruction) &&
      (step.action === 'continue' ||
        (step.action === 'stop' && ['handoff', 'retry'].includes(second.action)));
    if (probability > (best?.probability ?? 0))
      best = { steps: leadsInto ? later.steps : [step, ...later.steps], probability, reading: first.reading };
  }
  return best;
}

/** The pairs of texts that a sentence could be: cut between two clauses, or with a list of tasks spelt out. */
function* cutsOf(sentence: Sentence, context: RoutingContext): Generator<[string, string]> {
  const { marks, language } = sentence;
  const both = marks.find((mark) => is(mark, 'both'));
  let { text } = sentence;
  if (both && has(marks, 'close', 'stop', 'mark'))
    text = text.slice(0, both.start).padEnd(both.end) + text.slice(both.end);
  const names = addresseesIn(sentence, context).filter(
    ({ by, target }) => (by === 'name' || by === 'number') && target.task !== undefined,
  );
  const nextTo = ({ words }: (typeof names)[number]) =>
    names.find((other) => {
      const gap = marks.filter(
        ({ start }) => start >= (words.at(-1)?.end ?? 0) && start < (other.words[0]?.start ?? 0),
      );
      return (
        has(gap, 'and', 'break', 'with') && gap.every((mark) => isGlue(mark) || is(mark, 'task', 'thing'))
      );
    });
  for (const first of names) {
    const second = nextTo(first);
    let last = second;
    for (let more = last; more; more = nextTo(more)) last = more;
    if (!second || !last) continue;
    const [from, to] = [first.words[0]?.start, first.words.at(-1)?.end];
    yield [
      text.slice(0, to) + text.slice(last.words.at(-1)?.end),
      text.slice(0, from) + text.slice(second.words[0]?.start),
    ];
  }

  for (const [at, mark] of marks.entries()) {
    const before = marks[at - 1];
    // A Turkish verb ends its clause, with or without a comma.
    const isAfterVerb =
      is(before, 'close', 'stop') &&
      (language.head === 'last' || (at === 1 && is(mark, 'speaker', 'use'))) &&
      !is(mark, 'close', 'stop');
    const isCut = endsClause(mark) ? !endsClause(before) : isAfterVerb;
    const rest = before && isCut ? restOf(marks.slice(at), sentence) : undefined;
    if (rest && !marks.slice(0, at).every(isGlue)) yield [sentence.text.slice(0, before?.end), rest];
  }
}

/** The words as they stand, for the focus or as a new task. */
function plainly(sentence: Sentence, context: RoutingContext): Plan {
  const reading = {
    request: 'message',
    addressee: addresseesIn(sentence, context)[0],
    probability: 1,
  } as const;
  const step = interpret({ ...reading, sentence, context });
  return step ? { steps: [step], probability: 1, reading } : unsure([], context);
}

function unsure(options: Interpretation[][], { focus }: RoutingContext): Plan {
  const candidates = [
    ...options.flatMap(([first]) => first?.task ?? []),
    ...(focus === undefined ? [] : [focus]),
  ];
  return { steps: [{ action: 'ask', because: 'unsure', options, candidates }], probability: 0 };
}

function whyOf({ action }: Interpretation, reading: Reading | undefined): Text {
  if (action === 'ask') return msg`these words can be read in several ways`;
  if (action === 'new')
    return reading?.request === 'message' ? msg`there is no current task` : msg`asks for a new task`;
  if (reading?.request === 'message') return msg`a follow-up for the agent`;
  return reading?.addressee.by === 'focus' ? msg`a request about the current work` : msg`names a task`;
}
