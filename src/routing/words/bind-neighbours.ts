import type { Language } from '../languages/language';
import { is, isGlue, joined, type Mark } from './mark';

/** Settles what a mark means from the one beside it, so that word order matters no further. */
export function bindNeighbours(marks: readonly Mark[], { head }: Language): Mark[] {
  const bound: Mark[] = [];
  for (const [at, mark] of marks.entries()) {
    const skipsArticle = is(bound.at(-1), 'article') && is(bound.at(-2), 'not') ? 1 : 0;
    const before = bound.at(-1 - skipsArticle);
    const meaning = before && (head === 'first' ? governed(before, mark) : governed(mark, before));
    const pair = before && (meaning ?? aboutAgent(before, mark) ?? judged(bound, mark));
    if (pair) bound.splice(-1 - skipsArticle, 2, joined(before, mark, pair));
    else if (before && mark.text === ':' && labelsGoal(bound, marks.slice(at + 1)))
      bound.splice(-1, 1, { ...before, tags: new Set(['newTask']) }, mark);
    else bound.push(mark);
  }
  return bound;
}

function governed(head: Mark, dependent: Mark): Partial<Mark> | undefined {
  const { tags, agent } = dependent;
  if (is(head, 'not')) {
    if (is(dependent, 'fresh', 'scratch')) return { tags: new Set(['same']) };
    if (is(dependent, 'same')) return { tags: new Set(['fresh']) };
    // "no" is filler too: "no claude should do it" does not rule Claude out.
    if (agent && !is(head, 'filler')) return { tags: new Set(['filler', 'instead']), agent: undefined };
  }
  const form = (['to', 'with', 'from'] as const).find((preposition) => is(head, preposition));
  return form && agent ? { tags, agent, form } : undefined;
}

/** In "codex is stuck" and "the gemini api", the agent is not being asked for anything. */
function aboutAgent(first: Mark, second: Mark): Partial<Mark> | undefined {
  if (!first.agent || (first.form !== 'plain' && first.form !== 'of')) return undefined;
  if (is(second, 'remark')) return { tags: second.tags, agent: undefined };
  return is(second, 'product') ? { tags: new Set(), agent: undefined } : undefined;
}

/** "The retry didn't work" and "the diff looks good" are remarks, and ask for neither. */
function judged(earlier: Mark[], mark: Mark): Partial<Mark> | undefined {
  const subject = earlier.at(-1);
  const isNoun = is(earlier.at(-2), 'article') || !subject?.text.includes(' ');
  return is(mark, 'verdict') &&
    isNoun &&
    is(subject, 'retry', 'rerun', 'review', 'stop', 'resume', 'diff', 'changes')
    ? { tags: mark.tags }
    : undefined;
}

/** "New: a wishlist", but not "new: true" or "new: 3, old: 2". */
function labelsGoal(before: Mark[], after: Mark[]): boolean {
  const isValue = is(after[0], 'value', 'literal', 'number') && (!after[1] || is(after[1], 'break'));
  return is(before.at(-1), 'newLabel') && before.slice(0, -1).every(isGlue) && !isValue;
}
