import type { Context } from '../context';
import { rank, shareOfTitle } from '../finder/rank';
import { workedOnBy } from '../finder/recent-tasks';
import { resolve } from '../finder/resolve';
import { endsClause, has, is, isGlue, type Mark } from '../words/mark';
import type { Sentence } from '../words/mark-up';
import { addresseeOf } from './addressee';
import { outcomeOf, type Outcome } from './outcome';
import { restOf } from './rest-of';
import { mentionOf } from './slots';

/** "Tell codex to …", "ask the reviewer …": a message for one run of the current task. */
export function readAddressed(
  { marks, language, text }: Sentence,
  { tasks, focus }: Context,
): Outcome | undefined {
  const addressee = addresseeOf(marks, language);
  if (!addressee || focus === undefined) return undefined;
  const { agent } = addressee.mark;
  const instruction = (addressee.message && restOf(addressee.message, text)) ?? text;
  const card = tasks.cards.get(focus);
  const here = { task: focus, candidates: [focus] };
  const isSpokenTo = addressee.manner === 'order' || addressee.message !== undefined;
  if (!isSpokenTo) return undefined;
  if (!agent)
    return outcomeOf({ action: 'continue', reviewer: true, instruction }, here, 'speaks to the reviewer');
  if (workedOnBy(card, agent))
    return outcomeOf({ action: 'continue', agent, instruction }, here, 'speaks to one of the task’s agents');
  if (addressee.manner !== 'order') return undefined;
  return outcomeOf({ action: 'handoff', agent, instruction }, here, 'gives the work to another agent');
}

/** "In the routing task: …", "rota görevinde …", "#12": a message that says which task it is for. */
export function readTopic(sentence: Sentence, context: Context): Outcome | undefined {
  const { marks, text, language } = sentence;
  const at = marks.findIndex((mark) => is(mark, 'task', 'taskNumber'));
  const noun = marks[at];
  if (!noun) return undefined;
  const from =
    marks
      .slice(0, at)
      .findLastIndex((mark) => endsClause(mark) || is(mark, 'article', 'in', 'for', 'to', 'pointer')) + 1;
  const isNumbered = from === at && is(marks[at + 1], 'number', 'taskNumber');
  const end = at + (isNumbered ? 2 : 1);
  const [lead, own, after] = [marks.slice(0, from), marks.slice(from, end), marks.slice(end)];
  const opens = lead.every((mark) => isGlue(mark) || is(mark, 'pointer'));
  const isSetOff = !after[0] || is(after[0], 'break', 'for') || noun.form === 'in' || has(lead, 'in', 'for');
  // Beside a current task, a task that is only mentioned is not the one spoken to; and "#2 is wrong" is a list item.
  if (context.focus !== undefined && !(opens && isSetOff)) return undefined;
  if (
    is(noun, 'taskNumber') &&
    (!opens || (context.focus !== undefined && after[0] && !after[0].text.startsWith(':')))
  )
    return undefined;

  const name = own.filter((mark) => !is(mark, 'task', 'taskNumber', 'period') && !isGlue(mark));
  const mention = mentionOf({ name, noun, outside: own.filter((mark) => !name.includes(mark)) }, text);
  if (mention.name === undefined && mention.number === undefined && !mention.period) return undefined;
  const target = resolve(mention, 'likely', context, language);
  if (!target || (target.match && target.match.covered < 0.99)) return undefined;
  if (
    target.task === undefined &&
    target.because === 'no-such-task' &&
    after.length > 0 &&
    context.focus !== undefined
  )
    return undefined;
  const rest = opens && isSetOff ? restOf(after.slice(is(after[0], 'for') ? 1 : 0), text) : undefined;
  const instruction = opens && isSetOff ? rest : text;
  return { ...outcomeOf({ action: 'continue', instruction }, target, 'names a task'), rest };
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

/** "Yesterday", and nothing else. */
export function readPeriod({ marks }: Sentence): Outcome | undefined {
  const [only, ...others] = marks.filter((mark: Mark) => !is(mark, 'break'));
  if (!only?.period || others.length > 0 || /^\d+-/.test(only.text)) return undefined;
  return { reading: { action: 'recall', ...only.period }, candidates: [], why: 'asks about a period' };
}
