import { endsClause, has, is, isGlue } from './words/mark';
import { markUp } from './words/mark-up';

/** No agent's settings and no date bear on this. */
const anywhere = { agents: [], now: 0, timeZone: 'UTC' };

/** Whether a follow-up opens with "fix those", "address the findings", "bunları düzelt" or the like. */
export function asksToFixFindings(text: string): boolean {
  return markUp(text, anywhere).some(({ marks }) => {
    const fromFirstWord = marks.slice(
      Math.max(
        0,
        marks.findIndex((mark) => !isGlue(mark)),
      ),
    );
    const end = fromFirstWord.findIndex(endsClause);
    const clause = fromFirstWord.slice(0, end < 0 ? undefined : end).filter((mark) => !isGlue(mark));
    const isAboutReview = clause.every((mark) =>
      is(mark, 'fix', 'findings', 'review', 'reviewer', 'agent', 'asks', 'pointer'),
    );
    return isAboutReview && has(clause, 'fix') && has(clause, 'findings');
  });
}
