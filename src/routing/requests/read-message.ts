import type { Context } from '../context';
import { rank, shareOfTitle } from '../finder/rank';
import { lastWorkRun, workedOnBy } from '../finder/recent-tasks';
import { resolve } from '../finder/resolve';
import { has, is, isGlue } from '../words/mark';
import type { Sentence } from '../words/mark-up';
import { addresseeOf } from './addressee';
import { outcomeOf, type Outcome } from './outcome';
import { restOf } from './rest-of';
import { topicIn } from './topic';

/** "Tell codex to …", "ask the reviewer …": a message for one run of the current task. */
export function readAddressed(sentence: Sentence, { tasks, focus }: Context): Outcome | undefined {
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
    return outcomeOf({ action: 'continue', reviewer: true, instruction }, here, 'speaks to the reviewer');
  if (workedOnBy(card, agent))
    return outcomeOf({ action: 'continue', agent, instruction }, here, 'speaks to one of the task’s agents');
  if (addressee.manner === 'mention') return undefined;
  const outcome =
    addressee.manner === 'question'
      ? outcomeOf({ action: 'review', agent, instruction }, here, 'asks another agent’s opinion')
      : outcomeOf({ action: 'handoff', agent, instruction }, here, 'gives the work to another agent');
  return {
    ...outcome,
    verb: addressee.message?.find((mark) => !isGlue(mark) && !is(mark, 'not')) ?? addressee.mark,
  };
}

/** "In the routing task: …", "rota görevinde …", "why did the build task fail?": words about a task that they name. */
export function readTopic(sentence: Sentence, context: Context): Outcome | undefined {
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
    return outcomeOf({ action: 'recall' }, target, 'asks about a task');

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
    ...outcomeOf({ action: 'continue', instruction: isSetOff ? rest : text }, target, 'names a task'),
    rest,
  };
}

/** With no current task, typing most of a title goes to that task. */
export function readTitle({ text, marks, language }: Sentence, context: Context): Outcome | undefined {
  if (context.focus !== undefined || marks.length > 15 || text.length > 300) return undefined;
  const [best] = rank(text, context, language);
  if (!best || best.inTitle < best.sought || shareOfTitle(best) <= 0.5 || best.card.status !== 'open')
    return undefined;
  const target = resolve({ name: text }, 'doubtful', context, language);
  return target && outcomeOf({ action: 'continue' }, target, 'is the title of a task');
}

/** "Again", and nothing else, after a run that failed. */
export function readAgain({ marks }: Sentence, { tasks, focus }: Context): Outcome | undefined {
  const [only, ...others] = marks.filter((mark) => !isGlue(mark));
  if (focus === undefined || !is(only, 'again') || others.length > 0) return undefined;
  if (!lastWorkRun(tasks.cards.get(focus))?.failed) return undefined;
  const directory = is(only, 'scratch') ? 'fresh' : 'same';
  return outcomeOf(
    { action: 'retry', directory },
    { task: focus, candidates: [focus] },
    'asks for a new attempt',
  );
}
