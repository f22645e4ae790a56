import type { Context } from '../context';
import { is, isGlue } from '../words/mark';
import type { Sentence } from '../words/mark-up';
import { unsure } from './guard';
import { outcomeOf, type Outcome } from './outcome';
import { restOf } from './rest-of';

/** "#10 add a header row", "10: add a header row". What follows the number may be a request of its own. */
export function readNumbered(sentence: Sentence, context: Context): Outcome | undefined {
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
  return { ...outcomeOf(intent, { task, candidates: [task] }, 'starts with the task’s number'), rest };
}
