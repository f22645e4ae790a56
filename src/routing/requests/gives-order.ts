import type { Language } from '../languages/language';
import { endsClause, is, type Mark } from '../words/mark';

/** Whether some clause tells the agent to do something: its verb is unknown, or makes or mends. */
export function givesOrder(marks: Mark[], { head }: Language): boolean {
  const outwards = head === 'first' ? marks : marks.toReversed();
  return outwards.some((mark, at) => {
    const isOrder = mark.tags.size === 0 || is(mark, 'create', 'fix', 'use');
    const lead = outwards.slice(outwards.slice(0, at).findLastIndex(endsClause) + 1, at);
    const hasObject = at + 1 < outwards.length && !endsClause(outwards[at + 1]);
    return isOrder && hasObject && lead.every((each) => is(each, 'filler') && !is(each, 'speaker'));
  });
}
