import type { Context } from '../context';
import { lastWorkRun } from '../finder/recent-tasks';
import { endsClause, has, is, isGlue, opensQuotation } from '../words/mark';
import type { Sentence } from '../words/mark-up';
import { isExplicit, namesTask } from './request';
import type { Placed } from './request-from';

/** Whether a request could begin at this mark. */
export function mayStartAt({ marks, language }: Sentence, at: number): boolean {
  if (at === 0 || (endsClause(marks[at - 1]) && !is(marks[at - 1], 'because'))) return true;
  // People leave commas out: "codex gave up let claude take over".
  if (language.head === 'last')
    return (
      is(marks[at - 1], 'statement', 'finished') &&
      is(marks[at], 'agent', 'otherAgent', 'pointer', 'fresh', 'same')
    );
  const lead = marks.slice(marks.slice(0, at).findLastIndex(endsClause) + 1, at);
  if (is(marks[at], 'have') && is(marks[at + 1], 'agent')) return !has(lead.slice(-2), 'not', 'narrating');
  // Nobody can list every way to lead up to a request: "might be worth getting gemini to …".
  const isLeadUp =
    lead.filter((mark) => !isGlue(mark)).length <= 3 &&
    !has(lead, 'not', 'article', 'fix', 'asks', 'why', 'you', 'literal', 'narrating');
  return (
    isLeadUp && is(marks[at], 'tell') && has(marks.slice(at + 1, at + 3), 'agent', 'otherAgent', 'review')
  );
}

/** Whether the words before a request are a remark, and not an instruction, a condition or a pasted error. */
export function mayFollow({ before, request }: Placed, { tasks, focus }: Context): boolean {
  const content = before.filter((mark) => !isGlue(mark));
  const last = content.at(-1);
  if (!last) return true;
  const link = [...before.slice(before.indexOf(last)), ...request.marks.slice(0, 1)];
  const { action, needs } = request.pattern;
  const startsAfresh = action === 'retry' && has(request.marks, 'fresh', 'scratch');
  const isSequel = has(link, 'and') && !has(before, 'statement', 'failed') && !startsAfresh;
  if (isSequel) return false;
  if (!request.doer && (has(before, 'literal') || content.length > 8)) return false;
  if (isExplicit(request)) return action !== 'continue' || !!request.mention.noun || needs.includes('resume');
  // "I set the variable, try again" is for the agent, unless its run has failed.
  const hasFailed = lastWorkRun(tasks.cards.get(focus ?? NaN))?.failed === true;
  if (action === 'retry') return hasFailed || needs.includes('retry');
  return action === 'stop' || (action === 'done' && has(before, 'finished'));
}

/** Whether a request that names nothing survives what comes after it: "review it and fix what you find" does not. */
export function mayPrecede({ request, after }: Placed): boolean {
  const first = after.findIndex((mark) => !isGlue(mark));
  const { action, needs } = request.pattern;
  // "Task complete" closes a task only if little else is said.
  if (needs[0] === 'finished' && after.filter((mark) => !isGlue(mark)).length > 4) return false;
  if (first < 0 || namesTask(request) || request.doer) return true;
  const link = after.slice(0, first);
  if (has(link, 'and') && is(after[first], 'condition')) return false;
  if (isExplicit(request) || (action === 'continue' && request.target.task === undefined)) return true;
  if (link.some(opensQuotation) || is(after[first], 'literal', 'number')) return false;
  return action === 'retry' || (action !== 'recall' && action !== 'diff' && !has(link, 'and'));
}
