import type { Intent } from '../decision';
import { has, is, type Mark } from '../words/mark';

export interface Agents {
  /** Who is to do it. `other`: anyone but the last. */
  doer?: { id: string | undefined; isSubject: boolean };
  /** Whose work is meant. */
  author?: string;
}

interface Clause {
  action: Intent['action'];
  verb: Mark;
  needed: Mark[];
  head: 'first' | 'last';
  isWordy: (mark?: Mark) => boolean;
}

/** The part that each agent plays in a request. `roles` leaves out a name that is only a word: "the gemini api". */
export function agentsIn(marks: Mark[], clause: Clause): Agents & { roles: Mark[] } {
  const { action, verb, needed, head, isWordy } = clause;
  const found: Agents & { roles: Mark[] } = { roles: [] };
  const isSubject = (mark: Mark) =>
    mark.form === 'plain' &&
    (head === 'first' ? mark.start < verb.start : verb.form === 'third' || verb.form === 'able');
  const describes = (mark?: Mark) =>
    !!mark && is(mark, 'changed', 'activity') && !is(mark, 'work', 'run') && !needed.includes(mark);
  const startsWork = action === 'review' || action === 'handoff' || action === 'retry';

  for (const [at, mark] of marks.entries()) {
    if (is(mark, 'otherAgent') && startsWork) found.doer ??= { id: undefined, isSubject: isSubject(mark) };
    if (!mark.agent) continue;
    const [before, next] = [marks[at - 1], marks[at + 1]];
    const hasEnding = mark.form === 'of' || (head === 'last' && mark.form !== 'plain');
    if (isWordy(next) && !is(next, 'task') && !hasEnding && !isSubject(mark) && !is(before, 'asks')) continue;
    if (mark.form === 'to' && !startsWork && action !== 'continue') continue;
    found.roles.push(mark);

    const owned = marks.slice(at + 1).find((each) => !is(each, 'filler') || is(each, 'activity'));
    const ownsNext =
      is(owned, 'changed', 'activity', 'changes', 'task', 'thing') && !needed.some((each) => each === owned);
    const isAuthor = {
      of: !is(
        marks.slice(at + 1).find((each) => !is(each, 'filler') || each === verb),
        'inspect',
        'review',
        'aReview',
        'nominal',
      ),
      from:
        (action !== 'review' && !(head === 'last' && is(verb, 'resume') && next === verb)) ||
        (is(before, 'changes', 'thing') && verb === marks[0]) ||
        marks.some((each) => each.agent && each !== mark),
      object: action === 'review' && !has(marks, 'use'),
      with: describes(head === 'first' ? before : next),
      plain:
        ownsNext &&
        !is(before, 'have') &&
        next?.form !== 'third' &&
        !(isSubject(mark) && !is(before, 'asks')),
    }[mark.form as string];
    if (isAuthor || !startsWork) found.author = mark.agent;
    else found.doer = { id: mark.agent, isSubject: isSubject(mark) };
  }
  return found;
}
