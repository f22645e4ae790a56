import type { Context } from '../context';
import { endsClause, is, isGlue, type Mark } from '../words/mark';
import type { Sentence } from '../words/mark-up';
import { isExplicit, requestIn, type Request } from './request';

/** A request with the marks on either side of it. */
export interface Placed {
  before: Mark[];
  request: Request;
  after: Mark[];
}

/** In marks. */
const longest = 30;

/** The shortest request that starts here, lengthened for as long as the further words belong to it. */
export function requestFrom(start: number, sentence: Sentence, context: Context): Placed | undefined {
  const { marks } = sentence;
  let best: Placed | undefined;
  for (let end = start + 1; end <= Math.min(marks.length, start + longest); end++) {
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

/** Where an instruction may follow with no comma. */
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
function mayBeFirst({ spansClauses, name, mention, marks }: Request, { focus }: Context): boolean {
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
