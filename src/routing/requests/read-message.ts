import { msg } from '../../i18n/phrase';
import { resolve } from '../finder/find-tasks';
import { lastWorkRun, rank, shareOfTitle, workedOnBy } from '../finder/rank';
import type { Language } from '../languages/language';
import type { RoutingContext } from '../task-index';
import { endsClause, has, is, isGlue, type Mark } from '../words/mark';
import { markUp, type Sentence } from '../words/mark-up';
import { unsure } from './guard';
import { outcomeOf, restOf, type RouteOutcome } from './outcome';
import { topicIn } from './topic';

/** "Tell codex to …", "ask the reviewer …": a message for one run of the current task. */
export function readAddressed(
  sentence: Sentence,
  { tasks, focus }: RoutingContext,
): RouteOutcome | undefined {
  const { marks, language, text } = sentence;
  const addressee = addresseeOf(marks, language);
  if (!addressee || focus === undefined) return undefined;
  const { agent } = addressee.mark;
  const instruction = (addressee.message && restOf(addressee.message, sentence)) ?? text;
  const card = tasks.cards.get(focus);
  const here = { task: focus, candidates: [focus] };
  const isSpokenTo = addressee.manner !== 'mention' || addressee.message !== undefined;
  if (!isSpokenTo) return undefined;
  if (!agent)
    return outcomeOf({ action: 'continue', reviewer: true, instruction }, here, msg`speaks to the reviewer`);
  if (workedOnBy(card, agent))
    return outcomeOf(
      { action: 'continue', agent, instruction },
      here,
      msg`speaks to one of the task’s agents`,
    );
  if (addressee.manner === 'mention') return undefined;
  const outcome =
    addressee.manner === 'question'
      ? outcomeOf({ action: 'review', agent, instruction }, here, msg`asks another agent’s opinion`)
      : outcomeOf({ action: 'handoff', agent, instruction }, here, msg`gives the work to another agent`);
  return {
    ...outcome,
    verb: addressee.message?.find((mark) => !isGlue(mark) && !is(mark, 'not')) ?? addressee.mark,
  };
}

/** "In the routing task: …", "rota görevinde …", "why did the build task fail?": words about a task that they name. */
export function readTopic(sentence: Sentence, context: RoutingContext): RouteOutcome | undefined {
  const { marks, text, language } = sentence;
  const topic = topicIn(marks, sentence, context);
  if (!topic) return undefined;
  const { before, noun, after, target } = topic;
  const hasFocus = context.focus !== undefined;
  const opens = before.every((mark) => isGlue(mark) || is(mark, 'pointer', 'about'));
  // "#2 is wrong" and "task 3 needs tests" are about the agent's own list.
  if (
    hasFocus &&
    !target.match &&
    after[0] &&
    !(opens && (after[0].text.startsWith(':') || noun.form === 'in'))
  )
    return undefined;
  if (!opens && is(noun, 'taskNumber')) return undefined;

  const isQuestion =
    language.head === 'first'
      ? is(
          marks.find((mark) => !isGlue(mark) && !is(mark, 'show')),
          'asks',
          'why',
        )
      : opens && has(after, 'asks', 'why') && has(after, 'statement', 'activity', 'changed', 'finished');
  if (isQuestion && target.match && target.task !== context.focus && !has(marks, 'pointer'))
    return outcomeOf({ action: 'recall' }, target, msg`asks about a task`);

  const postposed = language.head === 'last' && is(after[0], 'for');
  const pause = after.findIndex((mark) => is(mark, 'break') || !is(mark, 'filler', 'again'));
  const isSetOff =
    opens &&
    (pause < 0 || is(after[pause], 'break') || postposed || noun.form === 'in' || has(before, 'in', 'for'));
  const isSubject = opens && is(after[0], 'should');
  // Beside a current task, a task that is only mentioned is not the one spoken to.
  if (hasFocus && !isSetOff && !isSubject) return undefined;
  // The rest may ask for something other than to go on.
  if (!isSetOff && has([...before, ...after], 'agent', 'retry', 'review', 'diff', 'status', 'stop', 'close'))
    return undefined;
  const rest = isSetOff ? restOf(after.slice(postposed ? 1 : Math.max(0, pause)), sentence) : undefined;
  return {
    ...outcomeOf({ action: 'continue', instruction: isSetOff ? rest : text }, target, msg`names a task`),
    rest,
  };
}

/** With no current task, typing most of a title goes to that task. */
export function readTitle(
  { text, marks, language }: Sentence,
  context: RoutingContext,
): RouteOutcome | undefined {
  if (context.focus !== undefined || marks.length > 15 || text.length > 300) return undefined;
  const [best] = rank(text, context, language);
  if (!best || best.inTitle < best.sought || shareOfTitle(best) <= 0.5 || best.card.status !== 'open')
    return undefined;
  const target = resolve({ name: text }, 'doubtful', context, language);
  return target && outcomeOf({ action: 'continue' }, target, msg`is the title of a task`);
}

/** "Again", and nothing else, after a run that failed. */
export function readAgain({ marks }: Sentence, { tasks, focus }: RoutingContext): RouteOutcome | undefined {
  const [only, ...others] = marks.filter((mark) => !isGlue(mark));
  if (focus === undefined || !is(only, 'again') || others.length > 0) return undefined;
  if (!lastWorkRun(tasks.cards.get(focus))?.failed) return undefined;
  const directory = is(only, 'scratch') ? 'fresh' : 'same';
  return outcomeOf(
    { action: 'retry', directory },
    { task: focus, candidates: [focus] },
    msg`asks for a new attempt`,
  );
}

/** "#10 add a header row", "10: add a header row". What follows the number may be a request of its own. */
export function readNumbered(sentence: Sentence, context: RoutingContext): RouteOutcome | undefined {
  const { marks, text } = sentence;
  const [first, ...after] = marks;
  const task = first?.value;
  if (task === undefined || !/^\s*(#\d+[:,]?|\d+:)\s/.test(text)) return undefined;
  const rest = restOf(after, sentence) ?? text.slice(first?.end).replace(/^[:,]/, '').trim();
  const card = context.tasks.cards.get(task);
  const hasHash = is(first, 'taskNumber');
  const isSubject = is(after[0], 'statement', 'and') && !is(after[0], 'should');
  // "404: not found", "1: yes 2: no" and "#2 is wrong" are about the code, or about a list of the agent's.
  const isList = /\s#?\d+:\s|\n\s*#\d+\s/.test(rest);
  if (!rest || isList || (!card && (!hasHash || isSubject)) || (isSubject && after.length <= 2))
    return undefined;

  const intent = { action: 'continue', instruction: rest } as const;
  if (!card) return outcomeOf(intent, { because: 'no-such-task', candidates: [] }, '');
  const mayAnswerList = !hasHash && (card.status !== 'open' || after.every(isGlue));
  if (task !== context.focus && (isSubject || mayAnswerList)) return unsure({ ...intent, task }, context);
  return { ...outcomeOf(intent, { task, candidates: [task] }, msg`starts with the task’s number`), rest };
}

interface Addressee {
  mark: Mark;
  /** `order`: "have codex …", "tell codex to …". `question`: "ask codex why …". `mention`: "codex, …". */
  manner: 'order' | 'question' | 'mention';
  /** The marks of what is said to it, when they stand apart from the address. */
  message?: Mark[];
}

/** The agent, or reviewer, to whom a sentence opens by speaking. */
export function addresseeOf(marks: Mark[], { head }: Language): Addressee | undefined {
  const at = marks.findIndex((mark) => !isGlue(mark) && !is(mark, 'use'));
  const [lead, mark, rest] = [marks.slice(0, at), marks[at], marks.slice(at + 1)];
  if (!mark || !is(mark, 'agent', 'reviewer') || mark.form === 'of' || rest.every(isGlue)) return undefined;
  const [next] = rest;
  if (is(next, 'break') && mark.form === 'plain') return { mark, manner: 'mention', message: rest };

  if (head === 'first') {
    const verb = lead.findLast((each) => !is(each, 'article'));
    if (mark.agent && is(lead.at(-1), 'article')) return undefined;
    if (is(verb, 'have')) return { mark, manner: 'order', message: rest };
    if (is(verb, 'tell'))
      return {
        mark,
        manner: is(next, 'to') ? 'order' : is(verb, 'ask') ? 'question' : 'mention',
        message: rest,
      };
    return is(verb, 'use') || mark.form === 'with' ? { mark, manner: 'mention' } : undefined;
  }
  const mannerOf = (telling?: Mark) => (is(telling, 'ask') ? 'question' : 'order');
  const end = rest.findIndex(endsClause);
  const verb = (end < 0 ? rest : rest.slice(0, end)).findLast((each) => !isGlue(each) || is(each, 'tell'));
  if (mark.form === 'to' && is(next, 'tell')) return { mark, manner: mannerOf(next), message: rest.slice(1) };
  if (mark.form === 'to' && is(verb, 'tell')) return { mark, manner: mannerOf(verb) };
  const isSubject = mark.form === 'plain' && (is(verb, 'wish') || verb?.form === 'third');
  return isSubject || mark.form === 'with' || mark.form === 'to' ? { mark, manner: 'mention' } : undefined;
}

/** No agent's settings and no date bear on this. */
const anywhere = { agents: [], now: 0, timeZone: 'UTC' };

/** Whether a follow-up is "fix those", "address the findings", "bunları düzelt" or the like, or only opens so. */
export function asksToFixFindings(text: string): 'only' | 'and-more' | undefined {
  for (const { marks } of markUp(text, anywhere)) {
    const start = Math.max(
      0,
      marks.findIndex((mark) => !isGlue(mark)),
    );
    const pause = marks.findIndex((mark, at) => at >= start && endsClause(mark));
    const end = pause < 0 ? marks.length : pause;
    const clause = marks.slice(start, end).filter((mark) => !isGlue(mark));
    const isAboutReview = clause.every((mark) =>
      is(mark, 'fix', 'findings', 'review', 'reviewer', 'agent', 'asks', 'pointer'),
    );
    if (isAboutReview && has(clause, 'fix') && has(clause, 'findings'))
      return marks.slice(end).every((mark) => isGlue(mark) || endsClause(mark)) ? 'only' : 'and-more';
  }
  return undefined;
}
