import { has, is, isGlue, opensQuotation, type Mark } from '../words/mark';
import type { Sentence } from '../words/mark-up';
import type { Outcome } from './outcome';

/** A question about some days that no pattern fits. */
export function readPeriod(sentence: Sentence): Outcome | undefined {
  const [mark, another] = sentence.marks.filter((each) => each.period);
  if (!mark || another || !(standsAlone(mark, sentence) || isAskedAbout(mark, sentence))) return undefined;
  return { reading: { action: 'recall', ...mark.period }, candidates: [], why: 'asks about a period' };
}

/** "Yesterday", "last week's work?" */
function standsAlone(period: Mark, { marks, text }: Sentence): boolean {
  const others = marks.filter((mark) => mark !== period && !is(mark, 'break'));
  if (others.length === 0) return !/^\d+-/.test(period.text);
  return text.trimEnd().endsWith('?') && others.every((mark) => is(mark, 'thing', 'about'));
}

/** "For my timesheet: what did we crank out on Friday?" The verb may be one that Devam does not know. */
function isAskedAbout(period: Mark, { marks, language }: Sentence): boolean {
  const question = marks.slice(marks.findLastIndex(opensQuotation) + 1);
  const content = question.filter((mark) => !isGlue(mark));
  const verb =
    language.head === 'last'
      ? content.at(-1)
      : question.find((mark, at) => is(question[at - 1], 'speaker') || is(mark, 'failed', 'finished'));
  const belongs = (mark: Mark) =>
    is(
      mark,
      'period',
      'asks',
      'activity',
      'status',
      'task',
      'about',
      'show',
      'summary',
      'failed',
      'finished',
    ) ||
    (mark === verb && mark.tags.size === 0);
  const listsWork = has(content, 'show') && has(content, 'about');
  const hasVerb =
    listsWork || has(content, 'status') || (has(content, 'asks') && verb !== undefined && verb !== period);
  return content.includes(period) && hasVerb && content.every(belongs);
}
