import type { RoutedIntent } from '../decision';
import { lookUp, type Hit } from '../finder/look-up';
import { tags, type Tag } from '../languages/language';
import type { RoutingContext } from '../task-index';
import { endsClause, has, is, isGlue, type Mark } from '../words/mark';
import type { Sentence } from '../words/mark-up';

/** A reading of a sentence, with the sentence cut around the clause that holds the request. */
export interface ClauseParts {
  intent: RoutedIntent & { task: number };
  verb: Mark;
  before: Mark[];
  clause: Mark[];
  after: Mark[];
  sentence: Sentence;
  context: RoutingContext;
}

export function cutAround(verb: Mark, marks: Mark[]): Pick<ClauseParts, 'before' | 'clause' | 'after'> {
  const from = marks.findLastIndex((mark) => mark.end <= verb.start && endsClause(mark)) + 1;
  const end = marks.findIndex((mark) => mark.start >= verb.end && endsClause(mark));
  const to = end < 0 ? marks.length : end;
  return { before: marks.slice(0, from), clause: marks.slice(from, to), after: marks.slice(to) };
}

/** The clauses that say something. */
export function clausesOf(marks: Mark[]): Mark[][] {
  const clauses: Mark[][] = [[]];
  for (const mark of marks) {
    if (endsClause(mark)) clauses.push([]);
    else clauses.at(-1)?.push(mark);
  }
  return clauses.filter((clause) => !clause.every(isGlue));
}

/** Whether a clause tells how things are: "it shipped", "cihazı açtım". */
export function isStatement(clause: Mark[], { language }: Sentence): boolean {
  const last = language.head === 'last' ? clause.findLast((mark) => !isGlue(mark)) : undefined;
  const endings = language.inflections(last?.text ?? '');
  return (
    has(clause, 'statement', 'finished', 'failed', 'verdict') ||
    endings.some(({ of, form }) => of.has('finished') || form === 'in')
  );
}

const orderVerbs = tags('order create fix use run work rerun resume goTo close tell');

/** Whether a clause tells someone to do something, other than what the request itself asks for. */
export function isOrder(clause: Mark[], parts: ClauseParts): boolean {
  const { intent, sentence } = parts;
  const { head } = sentence.language;
  const words = clause.filter((mark) => !isGlue(mark) || is(mark, 'article', 'speaker', 'tell'));
  const [verb, ...object] = head === 'first' ? words : words.toReversed();
  if (!verb || is(verb, 'speaker') || isStatement(clause, sentence)) return false;
  if ('agent' in intent && intent.agent && clause.some(({ agent }) => agent === intent.agent)) return false;

  // "Delete it all and retry in a new worktree" asks for one thing.
  const leadsUp =
    is(verb, ...requestVerbs[intent.action]) || (intent.action === 'retry' && intent.directory === 'fresh');
  const mayBeName = object.length === 0 || (inTitle(verb, parts) && !is(object[0], 'article'));
  const belongs = (mark: Mark) => belongsToRequest(mark, parts);
  if (leadsUp ? object.every(belongs) : mayBeName && words.every(belongs)) return false;

  if (is(verb, ...orderVerbs)) return true;
  if (head === 'first') return verb.tags.size === 0 && is(object[0], 'article', 'pointer');
  // An unknown last word may be a noun ("yanlış dosya"), which is too little to delay a stop or to undo one.
  return (verb.tags.size === 0 ? intent.action !== 'stop' : is(verb, 'changed')) && object.length > 0;
}

const slots =
  tags(`agent theAgent otherAgent task thing taskNumber pointer latest previous period fresh same scratch
  instead`);

const requestVerbs: Record<RoutedIntent['action'], Tag[]> = {
  continue: ['resume', 'goTo'],
  review: ['review', 'inspect', 'aReview', 'reviewer', 'give', 'use', 'changes', 'diff', 'again'],
  handoff: ['give', 'takeOver', 'resume', 'use', 'stop', 'try'],
  retry: ['retry', 'try', 'again', 'rerun', 'run', 'stop', 'use', 'failed'],
  recall: ['status', 'summary', 'show', 'asks', 'activity'],
  diff: ['diff', 'changes', 'show', 'asks', 'changed'],
  remember: ['remember'],
  stop: ['stop'],
  done: ['close', 'mark', 'finished', 'statement'],
};

/** Whether a word says no more than the request does: its verb again, its agent, its task. */
export function belongsToRequest(mark: Mark, parts: ClauseParts): boolean {
  return isGlue(mark) || is(mark, ...slots, ...requestVerbs[parts.intent.action]) || inTitle(mark, parts);
}

/** Where the request's task holds this word, if it does. */
export function hitOf(mark: Mark, { intent, sentence, context }: ClauseParts): Hit | undefined {
  return lookUp(mark.text.replace(/'.*/, ''), context.tasks, sentence.language).get(intent.task);
}

export function inTitle(mark: Mark, parts: ClauseParts): boolean {
  return hitOf(mark, parts)?.inTitle === true;
}
