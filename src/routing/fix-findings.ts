import { endsClause, has, is, isGlue } from './words/mark';
import { markUp } from './words/mark-up';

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
