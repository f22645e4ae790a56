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
 * agent, `steps` are a list of which this request is one, and `doubt` calls for a question.
 */
export function vetoOf(read: Read): 'negated' | 'steps' | 'doubt' | undefined {
  const parts = cutAround(read);
  if (read.request === 'remember' || read.request === 'redirect') return undefined;
  if (read.request === 'status') return isAboutTheCode(read) ? 'negated' : undefined;
  if (read.request === 'message') return isOneStep({ ...parts, after: [] }) ? 'steps' : undefined;
  if (read.request === 'recall') return isOneStep({ ...parts, before: [] }) ? 'steps' : undefined;
  if (isNegated(parts) || isAboutTheProgram(parts) || isNarrated(parts)) return 'negated';
  // "New endpoint: …" and "new: true" are not about tasks.
  const isOther = parts.clause.some(isContent) || has(parts.after, 'value');
  if (read.request === 'new') {
    const { marks } = read.sentence;
    const isAsked =
      has(marks, 'newTask', 'otherAgent') ||
      (has(parts.clause, 'in', 'for') && is(wordsIn(marks)[0], 'task', 'newLabel')) ||
      (has(marks, 'task') && has(marks, 'create', 'newLabel', 'notYet', 'fresh'));
    if (isOther && !isAsked) return 'negated';
    return has(parts.before, 'then') && colonIn(read.sentence) > 0 ? 'steps' : undefined;
  }
  if (hasProviso(parts) || isTakenBack(parts)) return 'doubt';
  if (isOneStep(parts)) return 'steps';
  return isUnexplained(parts) ? 'doubt' : undefined;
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

/** "Anything over 500ms should be red", "is anything else using that role". */
function isAboutTheCode({ sentence }: Read): boolean {
  const isStrange = (mark: Mark) => isContent(mark) && !is(mark, 'pending', 'everyone');
  return clausesOf(sentence.marks).every((clause) => clause.filter(isStrange).length > 1);
}

/** "I do not want codex to review this", "codex incelesin demedim". A "no" can also just answer. */
function isNegated({ request, governing, sentence }: Parts): boolean {
  const rulesOutAgent = governing.some((mark) => is(mark, 'instead') && is(mark, 'filler'));
  if (rulesOutAgent && !has(sentence.marks, 'agent', 'otherAgent')) return true;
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
function isNarrated({ clause }: Parts): boolean {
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
  // "The billing task again" may only be a return to it.
  if (
    request === 'retry' &&
    parts.addressee.by !== 'focus' &&
    !has(
      sentence.marks,
      'retry',
      'try',
      'rerun',
      'run',
      'scratch',
      'fresh',
      'over',
      'work',
      'create',
      'agent',
    )
  )
    return true;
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
