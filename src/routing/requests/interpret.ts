import { addDays, dayOf, weekdayOf } from '../calendar';
import type { Interpretation, RoutedIntent } from '../decision';
import { lastWorkRun, recentTasks, workedOnBy } from '../finder/rank';
import type { RoutingContext } from '../task-index';
import { clausesOf, endsClause, has, is, isGlue, type Mark } from '../words/mark';
import type { Sentence } from '../words/mark-up';
import { isContent, isOrder } from './addressees';
import { colonIn, newTaskIn, optionsIn, restOf, splitLabel } from './labels';
import { isPlain, type Reading } from './readings';
import { isExplained, verbsOf } from './requests';

/** A reading with what it was read from. */
export interface Read extends Pick<Reading, 'request' | 'addressee'> {
  sentence: Sentence;
  context: RoutingContext;
}

/** What a reading asks for, with its agent, directory, dates and the words that it passes on. */
export function interpret(read: Read): Interpretation | undefined {
  const { request, addressee, sentence, context } = read;
  const { target, by } = addressee;
  if (request === 'several' || request === 'unclear') return undefined;
  if (request === 'status') return { action: 'status' };
  // A bare "continue" is no goal.
  const isGoal =
    isPlain(read) &&
    context.focus === undefined &&
    !sentence.marks.every((mark) => isGlue(mark) || is(mark, 'resume', 'pointer', 'task', 'latest'));
  if (request === 'new' || isGoal) return newTaskIn(sentence, context, request === 'new');

  const intent = intentOf(read);
  if (!intent) return undefined;
  if (by === 'focus') {
    const isAboutNoTask = context.focus === undefined && !has(sentence.marks, 'pointer', 'task', 'thing');
    if (intent.action === 'recall' && (intent.from || isAboutNoTask)) return intent;
    if (intent.action === 'remember' && intent.scope) return intent;
  }
  if (intent.action === 'redirect' && target.task === context.focus) {
    const others = recentTasks(context, ({ number }) => number !== context.focus);
    return {
      action: 'ask',
      because: 'several-tasks',
      intended: intent,
      candidates: others.map(({ number }) => number),
    };
  }
  if (target.task !== undefined) return { ...intent, task: target.task };
  return { action: 'ask', because: target.because, intended: intent, candidates: target.candidates };
}

function intentOf(read: Read): RoutedIntent | undefined {
  const { request, addressee, sentence, context } = read;
  const { marks, text } = sentence;
  const card = context.tasks.cards.get(addressee.target.task ?? NaN);
  const last = lastWorkRun(card)?.agent;
  const told = toldIn(read);
  const isOnTask = told && (told.agent === undefined || workedOnBy(card, told.agent));
  const asksOwnAgent = request === 'review' && told?.agent === last && !has(marks, 'review', 'inspect');
  if (isOnTask && (['message', 'handoff'].includes(request) || asksOwnAgent))
    return { action: 'continue', ...told };

  const agent = doerIn(read, last);
  const instruction = () => instructionOf(read) && (told?.instruction ?? instructionOf(read));
  const run = () => ({ agent, instruction: instruction(), options: optionsIn(marks) });
  const isUnbegun = card?.runs.length === 0;
  if (isUnbegun && !isPlain(read) && ['message', 'handoff', 'rival'].includes(request))
    return { action: 'continue', ...run() };
  if ((request === 'handoff' || request === 'retry') && has(marks, 'alongside'))
    return { action: 'rival', ...run() };
  switch (request) {
    case 'message':
      return { action: 'continue', instruction: instructionOf(read) };
    case 'review': {
      const author = marks.find(
        (mark) => mark.agent && mark.agent !== agent && workedOnBy(card, mark.agent),
      )?.agent;
      return { action: 'review', ...run(), author, instruction: instructionOf(read) };
    }
    case 'handoff': {
      if (agent === undefined && !has(marks, 'otherAgent', 'instead')) return undefined;
      const next = agent ?? context.agents.find(({ id }) => id !== last && id !== 'shell')?.id;
      if (next === last) return { action: 'continue', instruction: instruction() };
      return next === undefined ? undefined : { action: 'handoff', ...run(), agent: next };
    }
    case 'retry': {
      const place =
        marks.findLast((mark) => is(mark, 'same', 'fresh')) ?? marks.find((mark) => is(mark, 'scratch'));
      const isRuledOut =
        marks.slice(0, place && marks.indexOf(place)).findLast((mark) => !is(mark, 'in', 'article'))?.text ===
        'not';
      return {
        action: 'retry',
        directory: place && !is(place, 'same') && !isRuledOut ? 'fresh' : 'same',
        ...run(),
      };
    }
    case 'rival':
      return { action: 'rival', ...run() };
    case 'recall':
      return { action: 'recall', ...(addressee.by === 'focus' && periodIn(marks, context)) };
    case 'stop':
      return { action: 'stop', instruction: instructionOf(read) };
    case 'remember': {
      const isLabelWord = (mark: Mark) => isExplained(mark, read);
      const isKey = (mark: Mark) => is(mark, 'remember', 'project') || addressee.words.includes(mark);
      const { label, rest = text } = splitLabel(sentence, isLabelWord, isKey);
      // "Remember to add a test", "add a header and remember: …" and "remember: …. Now add a test" hold work for the agent.
      const line = marks.slice(label.length);
      const asking = label.length > 0 ? label : (clausesOf(marks).at(-1) ?? []);
      const isStrange = (mark: Mark) => isContent(mark) && !isLabelWord(mark);
      const isAsked =
        (has(asking, 'remember') || has(label, 'project')) &&
        asking.filter(isStrange).length < (has(asking, 'project', 'task') ? 3 : 1);
      const orders =
        colonIn(sentence) < 0 &&
        !has(label, 'project', 'task') &&
        clausesOf(line).some((clause, at) => at > 0 && isOrder(clause, sentence) && !has(clause, 'remember'));
      if (is(line[0], 'to') || line.length === 0 || !isAsked || orders)
        return addressee.by === 'focus' ? { action: 'continue', instruction: text } : undefined;
      if (line.some((mark, at) => at > 0 && is(mark, 'break') && is(line[at + 1], 'then'))) return undefined;
      const isForProject = has(label.length > 0 ? label : marks, 'project');
      return { action: 'remember', instruction: rest, ...(isForProject && { scope: 'project' }) };
    }
    case 'diff':
    case 'done':
    case 'redirect':
      return { action: request };
    default:
      return undefined;
  }
}

/** The agent that is asked to do it, as against one that is only spoken of: "have claude review what codex changed". */
function doerIn(
  { sentence: { marks }, addressee, request }: Read,
  last: string | undefined,
): string | undefined {
  const agents = marks.filter((mark) => mark.agent && !addressee.words.includes(mark));
  const asked = agents.filter((mark) => {
    const next = marks.slice(marks.indexOf(mark) + 1).find((each) => !is(each, 'filler', 'article'));
    if (mark.form === 'of') return is(next, 'inspect', 'review', 'aReview', 'nominal', 'takeOver');
    const isSpokenOf = is(next, 'changed', 'activity', 'changes', 'statement', 'failed', 'remark');
    return mark.form !== 'plain' || !isSpokenOf || is(next, 'should', 'inspect', 'work', 'give', 'run');
  });
  const isNew = ({ agent }: Mark) => agent !== last;
  return (asked.findLast(isNew) ?? asked.at(-1) ?? (request === 'retry' ? undefined : agents.findLast(isNew)))
    ?.agent;
}

/** "Tell codex to …", "ask the reviewer why …", "codex, …", "codex'e söyle …": words for one run. */
function toldIn({
  sentence,
  addressee,
}: Read): { agent?: string; reviewer?: true; instruction: string } | undefined {
  const { marks, text, language } = sentence;
  const at = marks.findIndex((mark) => !isGlue(mark));
  const [mark, next] = [marks[at], marks[at + 1]];
  if (addressee.by !== 'focus' || !mark || !is(mark, 'agent', 'reviewer') || mark.form === 'of')
    return undefined;
  const isLast = language.head === 'last';
  const isTold = isLast ? mark.form === 'to' && has(marks, 'tell') : has(marks.slice(0, at), 'have', 'tell');
  if (!isTold && !(is(next, 'break') && mark.form === 'plain')) return undefined;
  const from = !isLast || is(next, 'break') ? at + 1 : is(next, 'tell') ? at + 2 : undefined;
  const instruction = (from && restOf(marks.slice(from), sentence)) || text;
  return mark.agent ? { agent: mark.agent, instruction } : { reviewer: true, instruction };
}

/** The person's words beside the request: what follows it, or the whole text where they cannot be cut cleanly. */
function instructionOf(read: Read): string | undefined {
  const { request, addressee, sentence } = read;
  const { marks, text } = sentence;
  const isMessage = request === 'message';
  const isAnchor = (mark: Mark) => addressee.words.includes(mark) || is(mark, ...verbsOf[request]);
  const nameEnd = marks.findLastIndex((mark) => addressee.words.includes(mark));
  const anchor = Math.max(nameEnd, nameEnd >= 0 && isMessage ? 0 : marks.findIndex(isAnchor));
  const pause = marks.findIndex((mark, at) => at > anchor && endsClause(mark));
  const end = pause < 0 ? marks.length : pause;
  if (isMessage && staysWhole(read, marks.slice(0, end))) return text;

  const isStray = (mark: Mark, at: number) => {
    if (request === 'handoff' && is(mark, 'fix', 'create', 'order') && !isExplained(mark, read)) return true;
    if (isExplained(mark, read) || (isMessage && at < anchor && is(mark, 'create', 'run', 'work')))
      return false;
    return isContent(mark) || (isMessage && at > anchor && !is(mark, 'again', 'create', 'run', 'activity'));
  };
  const stray = marks.slice(0, end).findIndex(isStray);
  if (stray >= 0) {
    const cut =
      marks
        .slice(0, stray)
        .findLastIndex(
          (mark, at) =>
            (isAnchor(mark) && (at <= anchor || sentence.language.head === 'last')) ||
            (at === anchor + 1 && is(mark, 'task', 'thing', 'theAgent')),
        ) + 1;
    const address = marks.slice(0, cut);
    const isSetOff =
      addressee.by === 'number' ||
      has(address, 'resume', 'goTo', 'tell', 'in', 'for') ||
      address.at(-1)?.form === 'in';
    return isMessage && stray > anchor && isSetOff && !is(marks[cut], 'statement')
      ? restOf(marks.slice(cut), sentence)
      : text;
  }
  const tail = marks.slice(end);
  const saysMore = (mark: Mark) =>
    isMessage
      ? is(mark, 'reply') || !(isGlue(mark) || is(mark, 'resume', 'goTo', 'latest', 'pointer', 'task'))
      : !isExplained(mark, read) || (is(mark, 'period') && !addressee.words.includes(mark));
  return tail.some(saysMore) || tail[0]?.text.startsWith(':') ? restOf(tail, sentence) : undefined;
}

/** Whether the way in which a message names its task cannot be cut off without losing words. `opening` ends with the name's clause. */
function staysWhole(read: Read, opening: Mark[]): boolean {
  const { addressee, sentence, context } = read;
  const { marks } = sentence;
  const { words, target } = addressee;
  const saysMore = marks.some((mark) => !isExplained(mark, read));
  // An idle agent should hear a bare "go on".
  if (isPlain(read)) return saysMore || !has(marks, 'task') || !has(marks, 'resume', 'goTo');
  if (target.task === context.focus && saysMore && colonIn(sentence) < 0 && !has(marks, 'task', 'tell'))
    return true;

  // In "continue billing with the backfill", what was taken for the name runs on into the instruction.
  const { inTitle = 0, sought = 0 } = target.match ?? {};
  const isLoose = inTitle > 0 && inTitle < sought && !has(marks, 'task', 'thing');
  if (has(words, 'not') && !has(marks, 'task', 'thing')) return true;
  if (isLoose && (has(words, 'with', 'and') || has(marks, 'tell') || !has(marks, ...verbsOf.message)))
    return true;

  // In "commit in the search task", the order is no part of the name.
  if (is(marks[0], 'order') && is(marks[1], 'in', 'for', 'article', 'taskNumber')) return true;

  // "Certs renewed fine, but …" and "after #6 we changed it" only mention their task.
  const lead = marks.slice(0, marks.indexOf(words[0] as Mark));
  const isSetOff =
    has(opening, 'task', 'thing', 'taskNumber', 'tell', ...verbsOf.message) ||
    has(lead, 'in', 'for') ||
    is(marks[marks.indexOf(words.at(-1) as Mark) + 1], 'break');
  return has(lead, 'proviso', 'not') || (!isSetOff && opening.length < marks.length);
}

function periodIn(marks: Mark[], { now, timeZone }: RoutingContext) {
  const today = dayOf(now, timeZone);
  const sinceFriday = [2, 3][weekdayOf(today) % 7];
  const night =
    has(marks, 'whileAway') && ({ from: addDays(today, -1), to: today, overnight: true } as const);
  const standup = has(marks, 'standup') && { from: addDays(today, -(sinceFriday ?? 1)), to: today };
  return { ...standup, ...night, ...marks.find((mark) => mark.period)?.period };
}
