import type { Context } from '../context';
import { lastWorkRun } from '../finder/recent-tasks';
import { endsClause, has, is, isGlue, type Mark } from '../words/mark';
import type { Sentence } from '../words/mark-up';
import { isExplicit, namesTask, requestIn, type Request } from './request';
import { isUnmistakable, withoutStrayWords } from './stray-words';
import { antecedentIn } from './topic';

/** A request with the marks on either side of it. */
export interface Placed {
  before: Mark[];
  request: Request;
  after: Mark[];
}

/** In marks: a request comes after a short remark at most, and is not long itself. */
const latestStart = 20;
const longest = 30;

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
    const placed = mayStartAt(sentence, start) ? requestFrom(start, sentence, context) : undefined;
    if (!placed || has(placed.before, 'condition')) continue;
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
  const target = antecedentIn(before, sentence, context);
  if (!target || target.task === context.focus) return undefined;
  return { before: [], request: { ...request, target }, after };
}

/** The shortest request that starts here, lengthened for as long as the further words belong to it. */
function requestFrom(start: number, sentence: Sentence, context: Context): Placed | undefined {
  const { marks } = sentence;
  let best: Placed | undefined;
  for (let end = start + 1; end <= Math.min(marks.length, start + longest); end++) {
    const isWhole = end === marks.length || endsClause(marks[end]);
    if (is(marks[end - 1], 'break', 'and') || (!isWhole && !mayStopAt(sentence, end))) continue;
    const request = requestIn(marks.slice(start, end), sentence, context);
    if (!request || (!isWhole && !standsWithout(request, marks[end], sentence))) continue;
    if (best ? improvesOn(request, best.request) : mayBeFirst(request, context))
      best = { before: marks.slice(0, start), request, after: marks.slice(end) };
  }
  return best;
}

function mayStartAt({ marks, language }: Sentence, at: number): boolean {
  if (at === 0 || (endsClause(marks[at - 1]) && !is(marks[at - 1], 'because'))) return true;
  // People leave commas out: "codex gave up let claude take over".
  if (language.head === 'last')
    return (
      is(marks[at - 1], 'statement', 'finished') &&
      is(marks[at], 'agent', 'otherAgent', 'pointer', 'fresh', 'same')
    );
  const lead = marks.slice(marks.slice(0, at).findLastIndex(endsClause) + 1, at);
  if (is(marks[at], 'have') && is(marks[at + 1], 'agent')) return !has(lead.slice(-2), 'not');
  // Nobody can list every way to lead up to a request: "might be worth getting gemini to …".
  const isLeadUp =
    lead.filter((mark) => !isGlue(mark)).length <= 3 &&
    !has(lead, 'not', 'article', 'fix', 'asks', 'why', 'you', 'literal');
  return (
    isLeadUp && is(marks[at], 'tell') && has(marks.slice(at + 1, at + 3), 'agent', 'otherAgent', 'review')
  );
}

/** Where an instruction may follow with no comma. */
function mayStopAt({ marks, language }: Sentence, end: number): boolean {
  const last = marks[end - 1];
  if (is(marks[end], 'not')) return false;
  if (language.head === 'first')
    return is(last, 'task', 'thing', 'taskNumber', 'number', 'agent', 'pointer', 'fresh', 'same');
  return (
    !is(last, 'nominal') &&
    is(last, 'resume', 'goTo', 'review', 'inspect', 'give', 'takeOver', 'retry', 'try')
  );
}

/** Whether a request is complete although its clause goes on. */
function standsWithout(request: Request, next: Mark | undefined, { language }: Sentence): boolean {
  const { pattern, mention, target, doer, carriesWork } = request;
  const isNamed = mention.number !== undefined || (mention.name !== undefined && mention.noun === 'task');
  if (!['continue', 'review', 'handoff', 'retry'].includes(pattern.action) || !isExplicit(request))
    return false;
  if (target.task === undefined && (target.because !== 'several-tasks' || !isNamed)) return false;
  if (carriesWork || (is(next, 'condition') && pattern.action !== 'review')) return false;
  if (isNamed || language.head === 'last') return true;
  if (mention.noun && !mention.pick && is(next, 'about')) return false;
  const isFirm =
    pattern.action !== 'handoff' || !pattern.strict || !!mention.pick || doer?.isSubject === true;
  return isFirm && (isGlue(next) || is(next, 'use', 'condition'));
}

function mayBeFirst({ spansClauses, name, mention, marks }: Request, { focus }: Context): boolean {
  if (!spansClauses) return true;
  const pauses = marks.filter((mark) => is(mark, 'break') && mark.start > (name[0]?.start ?? 0));
  return pauses.length === 0 && (mention.noun !== undefined || focus === undefined);
}

function improvesOn(longer: Request, shorter: Request): boolean {
  if (longer.mention.name === shorter.mention.name) return true;
  if (longer.carriesWork) return false;
  const [now, then] = [longer.target.match, shorter.target.match];
  if (!longer.spansClauses && longer.mention.noun && !shorter.mention.noun) return true;
  if (!now || (longer.spansClauses && !shorter.mention.name)) return false;
  // After "the X task", more words are an instruction unless they are all in the title.
  const added = now.sought - (then?.sought ?? 0);
  const gained = now.inTitle - (then?.inTitle ?? 0);
  if (shorter.mention.noun && shorter.target.task !== undefined) return added > 0 && gained >= added;
  if (longer.mention.noun && !shorter.mention.noun && now.held > (then?.held ?? 0)) return true;
  return added > 0 && (gained * 2 > added || (!longer.spansClauses && shorter.target.task === undefined));
}

/** Whether the words before a request are a remark, and not an instruction, a condition or a pasted error. */
function mayFollow({ before, request }: Placed, { tasks, focus }: Context): boolean {
  const content = before.filter((mark) => !isGlue(mark));
  const last = content.at(-1);
  if (!last) return true;
  const link = [...before.slice(before.indexOf(last)), ...request.marks.slice(0, 1)];
  const { action, needs } = request.pattern;
  const startsAfresh = action === 'retry' && has(request.marks, 'fresh', 'scratch');
  const isSequel = has(link, 'and') && !has(before, 'statement', 'failed') && !startsAfresh;
  if (isSequel || before.some(opensQuotation)) return false;
  if (!request.doer && (has(before, 'literal') || content.length > 8)) return false;
  if (isExplicit(request)) return action !== 'continue' || !!request.mention.noun || needs.includes('resume');
  // "I set the variable, try again" is for the agent, unless its run has failed.
  const hasFailed = lastWorkRun(tasks.cards.get(focus ?? NaN))?.failed === true;
  if (action === 'retry') return hasFailed || needs.includes('retry');
  return action === 'stop' || (action === 'done' && has(before, 'finished'));
}

/** Whether a request that names nothing survives what comes after it: "review it and fix what you find" does not. */
function mayPrecede({ request, after }: Placed): boolean {
  const first = after.findIndex((mark) => !isGlue(mark));
  if (first < 0 || namesTask(request) || request.doer) return true;
  const { action } = request.pattern;
  const link = after.slice(0, first);
  if (has(link, 'and') && is(after[first], 'condition')) return false;
  if (isExplicit(request) || (action === 'continue' && request.target.task === undefined)) return true;
  if (link.some(opensQuotation) || is(after[first], 'literal', 'number')) return false;
  return action === 'retry' || (action !== 'recall' && action !== 'diff' && !has(link, 'and'));
}

const opensQuotation = (mark: Mark) => is(mark, 'break') && /[:(\n]/.test(mark.text);
