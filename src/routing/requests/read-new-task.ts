import { msg } from '../../i18n/phrase';
import { endsClause, has, is, isGlue, type Mark } from '../words/mark';
import type { Sentence } from '../words/mark-up';
import { restOf, type RouteOutcome } from './outcome';
import { addresseeOf } from './read-message';

/** "New task: …", "… için yeni görev aç". Only these words start a task while there is a current one. */
export function readNewTask(sentence: Sentence): RouteOutcome | undefined {
  const { marks, text, language } = sentence;
  const at = marks.findIndex((mark) => is(mark, 'newTask'));
  const phrase = marks[at];
  if (!phrase || !['plain', 'object', 'in', 'to', 'able'].includes(phrase.form)) return undefined;

  const isLabel = is(marks[at + 1], 'break') && marks.slice(0, at).some((mark) => is(mark, 'pointer'));
  const isPart = (mark: Mark) =>
    isGlue(mark) || (isLabel && is(mark, 'statement')) || is(mark, 'create', 'agent', 'pointer', 'use');
  const from = marks.slice(0, at).findLastIndex((mark) => !isPart(mark)) + 1;
  const [before, lead] = [marks.slice(0, from), marks.slice(from, at)];
  const tail = tailOf(marks.slice(at + 1), sentence);
  const after = marks.slice(at + 1 + tail.length);
  const saysWhatFor = is(phrase, 'for') || (language.head === 'last' && has(lead, 'for'));
  const announcesGoal = after[0]?.text === ':' && has([...lead, ...tail], 'create');
  if (before.length > 0 && !lead.some(endsClause) && !saysWhatFor && !announcesGoal) return undefined;
  if (before.length > 0 && !saysWhatFor && is(lead[0], 'and')) return undefined;
  if (has(before, 'condition') || tail.some((mark) => mark.form === 'third') || isAboutTheProduct(after))
    return undefined;

  if ((before.length > 0 || phrase.form === 'to') && after[0] && !isGlue(after[0])) return undefined;

  const goal = after.slice(is(after[0], 'for', 'about') ? 1 : 0);
  // "Start task 5" names a task that exists.
  if (after.length === 1 && is(after[0], 'number', 'taskNumber')) return undefined;
  const named = [...lead, ...tail].find((mark) => mark.agent)?.agent;
  const earlier = before.length > 0 ? text.slice(0, before.at(-1)?.end).trim() : undefined;
  const later = restOf(goal, sentence);
  const instruction = earlier && later ? text : (later ?? earlier ?? '');
  const agent = named ?? agentAskedFor(goal.slice(is(goal[0], 'break') ? 1 : 0), sentence);
  return { reading: { action: 'new', agent, instruction }, candidates: [], why: msg`asks for a new task` };
}

/** With no current task, whatever is not a request is the goal of a new one. */
export function readAsGoal(sentence: Sentence): RouteOutcome {
  const { marks, text, language } = sentence;
  const message = addresseeOf(marks, language)?.message;
  const agent = agentAskedFor(marks, sentence);
  const instruction = (agent && message && restOf(message, sentence)) ?? text;
  return {
    reading: { action: 'new', agent, instruction },
    candidates: [],
    why: msg`there is no current task`,
  };
}

function agentAskedFor(marks: Mark[], { language }: Sentence): string | undefined {
  const isAside = (mark: Mark, at: number) => {
    const next = marks[at + 1];
    if (language.head === 'last')
      return (
        mark.form === 'with' ||
        (mark.form === 'from' &&
          has(marks.slice(at), 'tell', 'filler') &&
          marks.slice(0, at).every(isGlue)) ||
        next?.form === 'third' ||
        is(next, 'wish', 'use')
      );
    if (is(next, 'should') && marks.slice(0, at).every((each) => isGlue(each) && !is(each, 'article')))
      return true;
    const isDoer =
      mark.form === 'with' ||
      (is(marks[at - 1], 'use', 'have') && endsClause(marks[at - 2])) ||
      (mark.form === 'to' && is(marks[at - 2], 'give') && is(marks[at - 1], 'pointer'));
    return isDoer && (!next || isGlue(next) || is(next, 'work'));
  };
  return (
    addresseeOf(marks, language)?.mark.agent ??
    marks.find((mark, at) => mark.agent && isAside(mark, at))?.agent
  );
}

/** The words after "new task" that still belong to the request: its verb, its agent, a "please". */
function tailOf(marks: Mark[], { language }: Sentence): Mark[] {
  const end = marks.findIndex((mark, at) => {
    if (language.head === 'last') return !is(mark, 'create', 'filler');
    const isAgent = (each?: Mark) =>
      is(each, 'agent') && (each?.form !== 'plain' || is(marks[at - 1], 'for', 'in'));
    return !(
      isAgent(mark) ||
      (is(mark, 'for', 'in') && is(marks[at + 1], 'agent')) ||
      (is(mark, 'filler') && endsClause(marks[at + 1]))
    );
  });
  return end < 0 ? marks : marks.slice(0, end);
}

/** "The new task button", "a new task for each batch", "add a new task to tasks.json". */
function isAboutTheProduct(after: Mark[]): boolean {
  const [first, second] = after;
  if (!first || is(first, 'break')) return false;
  if (is(first, 'to', 'in'))
    return (
      is(second, 'literal', 'article', 'pointer', 'condition') || (is(first, 'in') && !is(first, 'about'))
    );
  return is(first, 'widget', 'literal', 'not') || has(after.slice(0, 2), 'statement', 'condition');
}
