import { clausesOf, endsClause, has, is, isGlue, wordsIn, type Mark } from '../words/mark';
import type { Sentence } from '../words/mark-up';
import { isContent, isOrder } from './addressees';
import { colonIn } from './labels';
import type { Read } from './interpret';
import { isExplained, verbsOf } from './requests';

/** A sentence cut around the clause that holds its request. */
interface Parts extends Read {
  before: Mark[];
  clause: Mark[];
  after: Mark[];
  /** The words of that clause on the side where a verb's "not", "make" or "should" stands. */
  governing: Mark[];
}

/**
 * What speaks against closing, stopping or replacing work, however sure the model is. `negated` words are for the
 * agent, and `doubt` calls for a question.
 */
export function vetoOf(read: Read): 'negated' | 'doubt' | undefined {
  const parts = cutAround(read);
  if (read.request === 'remember' || read.request === 'redirect') return undefined;
  if (read.request === 'status') return againstStatus(read);
  if (read.request === 'message') return isOneStep({ ...parts, after: [] }) ? 'doubt' : undefined;
  if (read.request === 'recall') return isOneStep({ ...parts, before: [] }) ? 'doubt' : undefined;
  if (isNegated(parts) || isAboutTheProgram(parts) || isNarrated(parts)) return 'negated';
  if (read.request === 'new') {
    const { marks } = read.sentence;
    const isAsked =
      has(marks, 'newTask') ||
      (has(marks, 'otherAgent') && has(marks, 'create', 'start', 'have', 'tell', 'give', 'use')) ||
      (has(parts.clause, 'in', 'for') && is(wordsIn(marks)[0], 'task', 'newLabel')) ||
      (has(marks, 'task') && has(marks, 'create', 'newLabel', 'notYet', 'fresh'));
    // "New endpoint: …" and "new: true" are not about tasks.
    if (
      !isAsked &&
      (parts.clause.some(isContent) || (read.context.focus !== undefined && !has(marks, 'task')))
    )
      return 'negated';
    return has(parts.before, 'then') && colonIn(read.sentence) > 0 ? 'doubt' : undefined;
  }
  const doubts = [hasProviso, isTakenBack, isOnlyHinted, isOneStep, isUnexplained];
  return doubts.some((holds) => holds(parts)) ? 'doubt' : undefined;
}

function cutAround(read: Read): Parts {
  const { marks, language } = read.sentence;
  const others = marks.filter((mark) => !read.addressee.words.includes(mark));
  const verbs = verbsOf[read.request].map((tag) => others.find((mark) => is(mark, tag)));
  const verb = verbs.find(Boolean) ?? others.find((mark) => !isGlue(mark) && !is(mark, 'agent', 'not'));
  const at = verb ? others.indexOf(verb) : 0;
  const from = others.slice(0, at).findLastIndex(endsClause) + 1;
  const to = at + 1 + [...others.slice(at + 1).map(endsClause), true].indexOf(true);
  const governing = language.head === 'first' ? others.slice(from, at) : others.slice(at + 1, to);
  return {
    ...read,
    before: others.slice(0, from),
    clause: others.slice(from, to),
    after: others.slice(to),
    governing,
  };
}

/** "Anything over 500ms should be red" is about the code, and so may "which sensors are running" be. */
function againstStatus({ sentence: { marks }, context }: Read): 'negated' | 'doubt' | undefined {
  const isStrange = (mark: Mark) => isContent(mark) && !is(mark, 'pending', 'everyone');
  const fewest = Math.min(...clausesOf(marks).map((clause) => clause.filter(isStrange).length));
  if (fewest > 1) return 'negated';
  const isOfAll = context.focus === undefined || has(marks, 'everyone', 'task', 'theAgent', 'speaker');
  return fewest > 0 && !isOfAll ? 'doubt' : undefined;
}

/** "That fixed it", "try it now" and "the billing task again" hold no verb that means only this. */
function isOnlyHinted({ request, addressee, sentence: { marks }, context }: Read): boolean {
  const isNamed = addressee.by !== 'focus' || has(marks, 'task', 'thing');
  if (request === 'done') return !isNamed && !context.isStep && !has(marks, 'close', 'mark');
  if (request !== 'retry' || has(marks, 'retry', 'scratch', 'fresh', 'same', 'over', 'agent', 'option'))
    return false;
  return isNamed
    ? !has(marks, 'try', 'rerun', 'run', 'start', 'work', 'create')
    : !has(marks, 'try') || !has(marks, 'again');
}

/** "I do not want codex to review this", "codex incelesin demedim". A "no" can also just answer. */
function isNegated({ request, governing }: Parts): boolean {
  const isNoun = request === 'review' && governing.length === 2 && is(governing[1], 'agent');
  return governing.some((mark) => is(mark, 'not', 'against') && (isNoun || !is(mark, 'filler')));
}

/** "Let it retry", "tekrar denesin": with no agent or task named, "it" is the program. */
function isAboutTheProgram({ request, addressee, sentence, clause, governing }: Parts): boolean {
  const namesNothing =
    addressee.by === 'focus' && !has(sentence.marks, 'agent', 'theAgent', 'otherAgent', 'fresh', 'same');
  const isCaused =
    has(governing, 'have', 'tell', 'create') && has(governing, 'pointer') && !has(governing, 'run');
  return (
    namesNothing &&
    ['retry', 'stop', 'done'].includes(request) &&
    (isCaused || (!has(clause, 'task') && clause.some(({ form }) => form === 'third')))
  );
}

/** "Claude reviewed it", "I'll have codex look", "who closed the task". */
function isNarrated({ before, clause }: Parts): boolean {
  if (has(before, 'agent') && !has(clause, 'agent')) return false;
  return (
    is(clause[0], 'whoOrWhen') ||
    clause.some(
      (mark, at) =>
        is(mark, 'narrating') &&
        !is(mark, 'proviso') &&
        (at === 0 || !is(mark, 'review', 'inspect') || clause[0]?.agent),
    )
  );
}

export function isProviso(mark: Mark | undefined, { language }: Sentence): boolean {
  return is(mark, 'proviso') || (language.head === 'last' && is(mark, 'condition') && !is(mark, 'filler'));
}

/** "Close it once the tests pass", "codex yarın incelesin", "should codex take over?". */
function hasProviso({ request, before, clause, after, sentence }: Parts): boolean {
  if (request !== 'diff' && (is(clause[0], 'why') || (is(clause[0], 'asks') && is(clause[1], 'you'))))
    return true;
  if (has(sentence.marks, 'whenDone')) return true;
  if (is(clause[0], 'wondering') && sentence.text.includes('?')) return true;
  const previous = clausesOf(before)
    .at(-1)
    ?.at(sentence.language.head === 'last' ? -1 : 0);
  // "Ask codex if it is safe" is the question itself.
  const isQuestion = (mark?: Mark) => request === 'review' && mark?.text === 'if' && mark !== previous;
  return [...clause, previous, wordsIn(after)[0]].some(
    (mark) => isProviso(mark, sentence) && !isQuestion(mark),
  );
}

/** "Close the task, no wait, don't". Whoever adds "never mind" to "stop" still means it. */
function isTakenBack({ request, after }: Parts): boolean {
  const [only, another] =
    clausesOf(after)
      .at(-1)
      ?.filter((mark) => !isGlue(mark)) ?? [];
  return request !== 'stop' && (has(after, 'retraction') || (is(only, 'not') && !another));
}

/** "Run the tests, then mark this done", "close it and delete the temp files". */
function isOneStep(parts: Parts): boolean {
  const { request, before, after, sentence } = parts;
  const passesNoWords = request === 'done' || request === 'diff' || request === 'recall';
  const startsAfresh = request === 'retry' && has(sentence.marks, 'fresh', 'scratch');
  const clauses = [
    ...(startsAfresh || request === 'stop' || request === 'rival' ? [] : clausesOf(before)),
    ...(passesNoWords ? clausesOf(after) : []),
  ];
  return clauses.some(
    (clause) =>
      isOrder(clause, sentence) &&
      !has(clause, 'agent') &&
      !clause.every((mark) => isExplained(mark, parts)) &&
      (request === 'message' || has(clause, 'fix', 'order') || clause.some(isContent)),
  );
}

/** "I doubt codex should review this", "the task is done but the header is wrong". */
function isUnexplained(parts: Parts): boolean {
  const { request, after, clause, sentence } = parts;
  const isStrange = (mark: Mark) => isContent(mark) && !isExplained(mark, parts);
  if (request === 'done')
    return (
      clause.some(isStrange) ||
      (is(
        after.find((mark) => !is(mark, 'break')),
        'and',
      ) &&
        after.some(isStrange))
    );
  // "Give it to claude too" may ask for a rival.
  if (request === 'handoff') return has(clause, 'also');
  // In "oom again from scratch", a task may be meant that was not recognised.
  if (request === 'retry')
    return (
      parts.addressee.by === 'focus' && !has(clause, 'pointer') && wordsIn(clause).slice(0, 1).some(isStrange)
    );
  const isRemark = is(clause[clause.findIndex((mark) => is(mark, 'stop')) + 1], 'statement', 'you');
  if (request === 'stop' && !isRemark)
    return (
      sentence.language.head === 'first' &&
      clause.some(
        (mark) =>
          !isExplained(mark, parts) &&
          !is(mark, 'activity', 'not', 'mistake', 'statement', 'asks', 'pending', 'create'),
      )
    );
  return false;
}
