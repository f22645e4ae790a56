import type { Language } from '../languages/language';
import { is, joined, type Mark } from './mark';

/** Settles what a mark means from the one beside it, so that word order matters no further. */
export function bindNeighbours(marks: readonly Mark[], { head }: Language): Mark[] {
  const bound: Mark[] = [];
  for (const mark of marks) {
    const skipsArticle = is(bound.at(-1), 'article') && is(bound.at(-2), 'not') ? 1 : 0;
    const before = bound.at(-1 - skipsArticle);
    const meaning = before && (head === 'first' ? governed(before, mark) : governed(mark, before));
    const pair = before && (meaning ?? aboutAgent(before, mark));
    if (pair) bound.splice(-1 - skipsArticle, 2, joined(before, mark, pair));
    else if (before && bound.length === 1 && is(before, 'newLabel') && mark.text === ':')
      bound.splice(0, 1, { ...before, tags: new Set(['newTask']) }, mark);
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
