import { lastWorkRun, rank } from '../finder/rank';
import type { RoutingContext } from '../task-index';
import { endsClause, has, is, isGlue, opensQuotation, type Mark } from '../words/mark';
import type { Sentence } from '../words/mark-up';
import { isExplicit, namesTask, requestIn, type Request } from './request';
import { antecedentIn, describedIn, spelledOutIn, topicIn } from './topic';

/** In marks: a request comes after a short remark at most. */
const latestStart = 20;

/** The first request in a sentence, if what surrounds it leaves it addressed to Devam. */
export function findRequest(sentence: Sentence, context: RoutingContext): PlacedRequest | undefined {
  const exact = firstRequest(sentence, context);
  if (exact) return exact;
  const looser = withoutStrayWords(sentence, context);
  const gist = looser && firstRequest(looser, context);
  return gist && isUnmistakable(gist.request) ? gist : undefined;
}

function firstRequest(sentence: Sentence, context: RoutingContext): PlacedRequest | undefined {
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
function withAntecedent(
  placed: PlacedRequest,
  sentence: Sentence,
  context: RoutingContext,
): PlacedRequest | undefined {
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

/** A request with the marks on either side of it. */
export interface PlacedRequest {
  before: Mark[];
  request: Request;
  after: Mark[];
}

/** Counted in marks. */
const longestRequest = 30;

/** The shortest request that starts here, lengthened for as long as the further words belong to it. */
function requestFrom(start: number, sentence: Sentence, context: RoutingContext): PlacedRequest | undefined {
  const { marks } = sentence;
  let best: PlacedRequest | undefined;
  for (let end = start + 1; end <= Math.min(marks.length, start + longestRequest); end++) {
    const isWhole = end === marks.length || endsClause(marks[end]);
    if (is(marks[end - 1], 'break', 'and') || (!isWhole && !mayStopAt(sentence, end))) continue;
    // A later clause joins the request whole, or not at all.
    if (!isWhole && best?.after.slice(0, end - marks.length).some(endsClause)) continue;
    const request = requestIn(marks.slice(start, end), sentence, context);
    if (!request || (!isWhole && !standsWithout(request, marks[end], sentence))) continue;
    if (best ? improvesOn(request, best.request) : mayBeFirst(request, context))
      best = { before: marks.slice(0, start), request, after: marks.slice(end) };
  }
  return best;
}

/** Whether a request may end here, with an instruction following it with no comma. */
function mayStopAt({ marks, language }: Sentence, end: number): boolean {
  const last = marks[end - 1];
  if (is(marks[end], 'not')) return false;
  if (language.head === 'first')
    return is(last, 'task', 'thing', 'taskNumber', 'number', 'agent', 'theAgent', 'pointer', 'fresh', 'same');
  return (
    !is(last, 'nominal') &&
    is(last, 'resume', 'goTo', 'review', 'inspect', 'give', 'takeOver', 'retry', 'try')
  );
}

/** Whether a request is complete although its clause goes on. */
function standsWithout(request: Request, next: Mark | undefined, { language }: Sentence): boolean {
  const { pattern, mention, target, doer, carriesWork } = request;
  const isNamed = mention.number !== undefined || (mention.name !== undefined && mention.noun === 'task');
  if (pattern.action === 'stop' && is(request.marks.at(-1), 'theAgent'))
    return is(next, 'pointer', 'article');
  // Only a request that can pass words on may leave some over.
  if (!['continue', 'review', 'handoff', 'retry'].includes(pattern.action) || !isExplicit(request))
    return false;
  if (target.task === undefined && (target.because !== 'several-tasks' || !isNamed)) return false;
  if (carriesWork || (is(next, 'condition') && pattern.action !== 'review')) return false;
  // "Task 3 from the plan" is not Devam's third task.
  if (mention.number !== undefined && is(next, 'about', 'in', 'article')) return false;
  if (isNamed || language.head === 'last') return true;
  if (mention.noun && !mention.pick && is(next, 'about')) return false;
  // "Switch to gemini for embeddings" is about the code.
  const isFirm =
    pattern.action !== 'handoff' || !pattern.strict || !!mention.pick || doer?.isSubject === true;
  return isFirm && (isGlue(next) || is(next, 'use', 'condition'));
}

/** Only a name that is plainly one may run over an "and": "the import and export task". */
function mayBeFirst({ spansClauses, name, mention, marks }: Request, { focus }: RoutingContext): boolean {
  if (!spansClauses) return true;
  const pauses = marks.filter((mark) => is(mark, 'break') && mark.start > (name[0]?.start ?? 0));
  return pauses.length === 0 && (mention.noun !== undefined || focus === undefined);
}

/** Whether the further words are more of the request, and not the start of an instruction. */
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
  if ((added === 1 || (longer.mention.noun && !shorter.mention.noun)) && now.held > (then?.held ?? 0))
    return true;
  return added > 0 && (gained * 2 > added || (!longer.spansClauses && shorter.target.task === undefined));
}

/** Whether a request could begin at this mark. */
function mayStartAt({ marks, language }: Sentence, at: number): boolean {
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
function mayFollow({ before, request }: PlacedRequest, { tasks, focus }: RoutingContext): boolean {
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
function mayPrecede({ request, after }: PlacedRequest): boolean {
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

const longestSentence = 18;
const mostStrays = 3;

/**
 * A short sentence with its few unknown words turned into filler, since no list of phrases is complete.
 * An unknown word in the verb's place is an order for the agent, and stays.
 */
function withoutStrayWords(sentence: Sentence, context: RoutingContext): Sentence | undefined {
  const { marks, language } = sentence;
  if (marks.length > longestSentence || has(marks, 'literal', 'condition', 'not', 'widget')) return undefined;
  const topic = topicIn(marks, sentence, context);
  const isOutsideName = (mark: Mark) => !topic || topic.before.includes(mark) || topic.after.includes(mark);
  const isInVerbsPlace = (at: number) => {
    const outwards = language.head === 'first' ? marks.slice(0, at).reverse() : marks.slice(at + 1);
    const neighbour = outwards.find((mark) => endsClause(mark) || !isGlue(mark));
    return !neighbour || endsClause(neighbour);
  };
  const strays = marks.filter(
    (mark, at) =>
      mark.tags.size === 0 &&
      isOutsideName(mark) &&
      !isInVerbsPlace(at) &&
      !is(marks[at - 1], 'article', 'agent'),
  );
  if (strays.length === 0 || strays.length > mostStrays) return undefined;
  // A word of some task's title may be the very thing that the request is about.
  const words = strays.map((mark) => mark.text).join(' ');
  if (
    rank(words, context, language).some(
      ({ card, inTitle }) => inTitle > 0 && card.number !== context.focus && !topic,
    )
  )
    return undefined;
  return {
    ...sentence,
    marks: marks.map((mark) => (strays.includes(mark) ? { ...mark, tags: new Set(['filler']) } : mark)),
  };
}

/** Whether a request is so clearly for Devam that a few unknown words in it can be ignored. */
function isUnmistakable({ pattern, doer, mention, marks, target }: Request): boolean {
  const [verb] = pattern.needs;
  if (
    pattern.action === 'retry' &&
    marks.some((mark) => is(mark, 'fresh', 'same') && mark.text.includes(' '))
  )
    return true;
  if (pattern.needs.includes('activity')) return verb === 'asks' && !!mention.period;
  if (verb === 'give') return !!doer && (mention.pick === 'pointer' || mention.noun === 'task');
  if (verb === 'inspect') return !!doer?.isSubject;
  const isNamed = mention.noun === 'task' && target.match !== undefined;
  return (
    (!!doer || isNamed) &&
    (verb === 'takeOver' || verb === 'resume' || verb === 'review' || pattern.action === 'retry')
  );
}
