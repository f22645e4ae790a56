import type { Context } from '../context';
import { endsClause, has, is, isGlue, opensQuotation } from '../words/mark';
import type { Sentence } from '../words/mark-up';
import { requestFrom, type Placed } from './request-from';
import { isUnmistakable, withoutStrayWords } from './stray-words';
import { mayFollow, mayPrecede, mayStartAt } from './surroundings';
import { antecedentIn, describedIn, spelledOutIn } from './topic';

/** In marks: a request comes after a short remark at most. */
const latestStart = 20;

/** The first request in a sentence, if what surrounds it leaves it addressed to Devam. */
export function findRequest(sentence: Sentence, context: Context): Placed | undefined {
  const exact = firstRequest(sentence, context);
  if (exact) return exact;
  const looser = withoutStrayWords(sentence, context);
  const gist = looser && firstRequest(looser, context);
  return gist && isUnmistakable(gist.request) ? gist : undefined;
}

function firstRequest(sentence: Sentence, context: Context): Placed | undefined {
  const { marks } = sentence;
  for (let start = 0; start < Math.min(marks.length, latestStart); start++) {
    // What follows a condition depends on it, and what follows a colon is quoted.
    const last = marks[start - 1];
    if (is(last, 'condition') || (opensQuotation(last) && !marks.slice(0, start).every(isGlue))) break;
    const placed = mayStartAt(sentence, start) ? requestFrom(start, sentence, context) : undefined;
    if (!placed) continue;
    const referring = withAntecedent(placed, sentence, context);
    if (referring) return referring;
    if (mayFollow(placed, context) && mayPrecede(placed)) return placed;
  }
  return undefined;
}

/** "The build task failed, retry it" is about the build task, whichever is current. */
function withAntecedent(placed: Placed, sentence: Sentence, context: Context): Placed | undefined {
  const { before, request, after } = placed;
  const { name, number, author, period } = request.mention;
  if (
    (name ?? number ?? author ?? period) !== undefined ||
    before.every(isGlue) ||
    !endsClause(before.at(-1))
  )
    return undefined;
  const pointsBack = context.focus === undefined || request.mention.noun === 'task';
  const target =
    antecedentIn(before, sentence, context) ??
    (pointsBack ? describedIn(before, sentence, context) : undefined) ??
    (request.doer && has(before, 'agent') ? spelledOutIn(before, sentence, context) : undefined);
  if (!target || (target.task !== undefined && target.task === context.focus)) return undefined;
  return { before: [], request: { ...request, target }, after };
}
