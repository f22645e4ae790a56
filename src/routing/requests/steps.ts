import { newTask, type Interpretation } from '../decision';
import type { RoutingContext } from '../task-index';
import { clausesOf, endsClause, has, is, isGlue, wordsIn, type Mark } from '../words/mark';
import { markUp, type Sentence } from '../words/mark-up';
import { addresseesIn, isOrder, type Addressee } from './addressees';
import { asMessage, isLong, type Plan } from './choose';
import { restOf } from './labels';
import { isPlain } from './readings';
import { isProviso } from './veto';

type Planner = (sentence: Sentence, context: RoutingContext, room: number) => Plan;

/** A sentence as two. It is guessed where nothing but a verb shows the place. */
interface Cut {
  left: string;
  right: string;
  isGuessed?: boolean;
}

interface List extends Plan {
  /** Above 1 if the parts read better than those of a sentence that is cut at random. */
  fit: number;
  /** "…, then have codex review it": the last part names an agent or a task, and can mean nothing else. */
  isSpeltOut: boolean;
}

/** The likeliest way to cut a sentence into a first step and the rest, each of which is clear by itself. */
export function bySteps(
  sentence: Sentence,
  context: RoutingContext,
  room: number,
  plan: Planner,
): List | undefined {
  if (has(sentence.marks, 'retraction')) return undefined;
  const best = (cuts: Cut[]) =>
    cuts.flatMap((cut) => listOf(cut, sentence, context, room, plan) ?? []).sort((a, b) => b.fit - a.fit)[0];
  const cuts = cutsOf(sentence, context);
  return best(cuts.filter(({ isGuessed }) => !isGuessed)) ?? best(cuts.filter(({ isGuessed }) => isGuessed));
}

/** One side of a cut, as it reads alone. */
interface Half extends Plan {
  step: Interpretation;
  sentence: Sentence;
  /** It passes words to an agent, and no more. */
  tells: boolean;
  isPlain: boolean;
}

interface Halves {
  first: Half;
  second: Half;
  /** The first half in the whole sentence's language, which a word or two alone may not show. */
  opening: Sentence;
  /** The words between them. */
  link: Mark[];
  focus: number | undefined;
}

function listOf(
  { left, right, isGuessed }: Cut,
  uncut: Sentence,
  whole: RoutingContext,
  room: number,
  plan: Planner,
): List | undefined {
  const halfOf = (text: string, context: RoutingContext, steps: number): Half => {
    const sentence = markUp(text, context);
    const found =
      steps === 0 || (steps === 1 && isLong(sentence))
        ? asMessage(sentence, context)
        : plan(sentence, context, steps);
    const [step, next] = found.steps;
    const tells = !next && step.action === 'continue' && step.instruction !== undefined;
    return {
      ...found,
      step,
      sentence,
      tells,
      isPlain: tells && found.reading !== undefined && isPlain(found.reading),
    };
  };
  const { focus } = whole;
  const alone = halfOf(left, { ...whole, isStep: true }, 1);
  // After "#6", words that mention another task are still for #6.
  const first = whole.isAddressed && alone.step.task !== focus ? halfOf(left, whole, 0) : alone;
  if (!canOpen(first, focus)) return undefined;

  const there = {
    ...whole,
    isStep: true,
    focus: first.step.action === 'done' ? focus : (first.step.task ?? focus),
  };
  const linked = markUp(right, there);
  const link = linked.marks.slice(
    0,
    Math.max(
      0,
      linked.marks.findIndex((mark) => !isGlue(mark)),
    ),
  );
  const rest = restOf(linked.marks.slice(link.findLastIndex((mark) => is(mark, 'whenDone')) + 1), linked);
  const second = rest === undefined ? undefined : halfOf(rest, there, room - 1);
  if (!second || second.step.action === 'ask' || (second.step.action === 'new' && !second.step.instruction))
    return undefined;
  const opening = { ...uncut, marks: uncut.marks.filter(({ end }) => end <= left.length) };
  const halves = { first, second, opening, link, focus };
  if (isOneRequest(halves) || isAllForAgent(halves) || (isGuessed && !isRunOn(halves))) return undefined;

  // An agent is to hear the condition with its instruction.
  const later: Plan['steps'] =
    second.tells && has(link, 'whenDone')
      ? [{ ...second.step, instruction: restOf(linked.marks, linked) } as Interpretation]
      : second.steps;
  // In "go back to it and have codex review it" and "stop and hand it over", the second step does it all.
  const leadsInto =
    second.step.task === first.step.task &&
    (first.step.action === 'stop'
      ? ['handoff', 'retry'].includes(second.step.action)
      : first.step.action === 'continue' && !first.tells);
  const probability = first.probability * second.probability;
  const saysMore = [first, second].some(({ step }) => 'instruction' in step && step.instruction);
  const isAnnounced = has(link, 'then', 'whenDone') && namesOne(second);
  const hasSetPhrase = !saysMore && !(first.reading && second.reading);
  return {
    steps: leadsInto ? later : [first.step, ...later],
    probability,
    reading: first.reading,
    fit: probability * (saysMore || isGuessed ? 2 : 8),
    isSpeltOut: probability > 0.8 && !second.tells && (isAnnounced || hasSetPhrase),
  };
}

const namesOne = ({ sentence }: Half) => has(sentence.marks, 'agent', 'task', 'taskNumber', 'newTask');

function canOpen({ step, sentence }: Half, focus: number | undefined): boolean {
  const words = wordsIn(sentence.marks);
  // What follows a new task is part of its goal, or else `thenOnNewTask` finds it.
  if (['ask', 'new', 'remember'].includes(step.action)) return false;
  if (step.action === 'stop' && step.instruction) return false;
  if ([words[0], words.at(-1)].some((mark) => isProviso(mark, sentence)) && !isLong(sentence)) return false;
  // Words that only mention another task must not lead to closing it.
  const isElsewhere = step.action === 'continue' && step.task !== focus;
  return (
    !isElsewhere || has(sentence.marks, 'resume', 'goTo', 'start', 'tell', 'task', 'taskNumber', 'thing')
  );
}

/** A request with its instruction, its reason or its echo. */
function isOneRequest({ first, second, link, focus }: Halves): boolean {
  const { action, task } = first.step;
  const { marks } = second.sentence;
  const setsToWork = first.tells || ['review', 'handoff', 'retry'].includes(action);
  if (has(link, 'whenDone') && !setsToWork) return true;
  // "Have codex review it, mind the locks", "close the login task, it shipped".
  if (second.isPlain && !has(link, 'then', 'whenDone')) {
    // "Stop, you're deleting my changes" holds nothing to go on with, and "stop and think" is one order.
    if (action === 'stop') return has(link, 'and') ? !namesOne(first) : isComplaint(marks);
    if (action === 'review') return !has(marks, 'fix', 'findings');
    if (
      ['done', 'status', 'recall'].includes(action) &&
      !(has(link, 'and') && isOrder(marks, second.sentence))
    )
      return true;
  }
  // In "#8 is done, close it", "it" is not the focus.
  if (second.step.task !== task)
    return action === 'done' && second.step.task === focus && !second.tells && !has(marks, 'task');
  return (
    ['done', second.step.action].includes(action) ||
    second.step.action === 'rival' ||
    (second.tells && ['handoff', 'retry', 'rival'].includes(action))
  );
}

function isComplaint(marks: Mark[]): boolean {
  const opens = marks.find((mark) => !is(mark, 'filler', 'break'));
  return (
    is(opens, 'complaint') && clausesOf(marks).length === 1 && !has(marks, 'should', 'not', 'instead', 'use')
  );
}

/** "The regex worries me, have claude review it" holds no order. In "log it and retry", both halves are the agent's. */
function isAllForAgent({ first, second, opening, link, focus }: Halves): boolean {
  if (!first.tells || first.step.task !== focus) return false;
  if (!has(link, 'and', 'whenDone') && !clausesOf(opening.marks).some((clause) => isOrder(clause, opening)))
    return true;
  if (second.step.action === 'continue') return second.tells || !has(link, 'then', 'whenDone');
  const isBare =
    !namesOne(second) && !has(second.sentence.marks, 'pointer', 'fresh', 'review', 'diff', 'thing', 'mark');
  return second.step.task === focus && (isBare || ['stop', 'pr', 'check'].includes(second.step.action));
}

/** What people run together with no comma: "wait stop use the other file", "bunu kapat kargoya geç". */
function isRunOn({ first, second }: Halves): boolean {
  if (second.step.task === first.step.task) return first.step.action === 'stop' && second.tells;
  const hasVerb = has(second.sentence.marks, 'resume', 'goTo', 'start', 'tell', 'stop', 'retry', 'try');
  return hasVerb && second.reading?.addressee.by !== 'focus';
}

/** "New task: add a footer, then have codex review it". The later steps are about a task that has no number yet. */
export function thenOnNewTask(found: Plan, context: RoutingContext, plan: Planner): Plan {
  const [step, next] = found.steps;
  if (
    step.action !== 'new' ||
    next ||
    step.start === false ||
    (step.after ?? step.at ?? step.cron ?? step.issue)
  )
    return found;
  const goal = markUp(step.instruction, context);
  const there = { ...context, focus: newTask };
  const list = has(goal.marks, 'then', 'whenDone') ? bySteps(goal, there, 3, plan) : undefined;
  const [first, ...later] = list?.isSpeltOut ? list.steps : [];
  if (first?.action !== 'continue' || first.task !== newTask || !first.instruction) return found;
  return { ...found, steps: [{ ...step, instruction: first.instruction }, ...later] };
}

/** Reading each costs as much as reading the sentence. */
const mostCuts = 8;
/** In marks. Nobody writes more without a comma or an "and". */
const longestRunOn = 14;

/** The ways in which a sentence could be two: with a list of tasks spelt out, or cut between two clauses. */
export function cutsOf(sentence: Sentence, context: RoutingContext): Cut[] {
  const { marks, text, language } = sentence;
  const isVerb = (mark?: Mark) =>
    is(mark, 'close', 'stop', 'finished', 'mark', 'retry', 'try', 'review', 'resume', 'start');
  const cuts = marks.flatMap((mark, at): Cut | [] => {
    const before = marks[at - 1];
    if (!before || endsClause(before) || marks.slice(0, at).every(isGlue)) return [];
    // People leave out the comma. A Turkish verb ends its clause, and an English one opens it.
    const isAfterStop =
      is(before, 'stop') &&
      !is(marks[at - 2], 'article') &&
      (is(mark, 'not', 'speaker', 'correction', 'use') || is(marks[at - 2], 'filler', 'stop')) &&
      !is(mark, 'article', 'pointer');
    const isAtVerb =
      language.head === 'last'
        ? isVerb(before) || is(before, 'work')
        : isAfterStop || (is(mark, 'resume', 'start') && !isGlue(before));
    const isGuessed = !endsClause(mark);
    // A paragraph or a paste is cut only at "then", or after an opening "stop".
    const isAnnounced =
      has(marks.slice(at, at + 3), 'then', 'whenDone') ||
      (at <= 3 && is(before, 'stop') && !has(marks.slice(0, at), 'break'));
    if (!isAnnounced && marks.length > 2 * longestRunOn) return [];
    if (isGuessed && (!isAtVerb || marks.length > longestRunOn)) return [];
    return { left: text.slice(0, before.end), right: text.slice(before.end), isGuessed };
  });
  return [
    ...listedTasks(sentence, context),
    ...cuts.filter((_, at) => at < mostCuts / 2 || at >= cuts.length - mostCuts / 2),
  ];
}

/** "Mark 2, 5 and 8 done" is "mark 2 done" and "mark 5 and 8 done". */
function listedTasks(sentence: Sentence, context: RoutingContext): Cut[] {
  const { marks } = sentence;
  if (isLong(sentence) || !has(marks, 'close', 'stop', 'finished', 'retry', 'start', 'review')) return [];
  const text = marks
    .filter((mark) => is(mark, 'both'))
    .reduce((words, { start, end }) => words.slice(0, start).padEnd(end) + words.slice(end), sentence.text);
  const named = addresseesIn(sentence, context).filter(
    ({ by, target }) => (by === 'name' || by === 'number') && target.task !== undefined,
  );
  const spanOf = ({ words }: Pick<Addressee, 'words'>) => ({
    start: words[0]?.start ?? 0,
    end: words.at(-1)?.end ?? 0,
  });
  const names = [...named.map(spanOf), ...marks.filter((mark) => is(mark, 'pointer'))];
  const nextTo = ({ end }: (typeof names)[number]) =>
    names.find((other) => {
      const gap = marks.filter(({ start }) => start >= end && start < other.start);
      const isListed = has(gap, 'and', 'break', 'with') || /^\d +#?\d/.test(text.slice(end - 1, other.end));
      return other.start >= end && isListed && gap.every((mark) => isGlue(mark) || is(mark, 'task', 'thing'));
    });
  return names.flatMap((first): Cut | [] => {
    const second = nextTo(first);
    let last = second;
    for (let more = last; more; more = nextTo(more)) last = more;
    if (!second || !last || names.some((other) => nextTo(other) === first)) return [];
    const next = marks.find((mark) => mark.start >= last.end && is(mark, 'and'));
    return {
      left: text.slice(0, first.end) + text.slice(last.end, next?.start),
      right: text.slice(0, first.start) + text.slice(second.start),
    };
  });
}
