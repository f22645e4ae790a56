import type { RunOptions } from '../../model/run';
import type { NewTask } from '../decision';
import { tags } from '../languages/language';
import type { RoutingContext } from '../task-index';
import { clausesOf, endsClause, has, is, isGlue, wordsIn, type Mark } from '../words/mark';
import { markUp, type Sentence } from '../words/mark-up';
import { fold } from '../words/spelling';
import { isContent } from './addressees';

/** Counted in marks: "new task in api, codex, worktree, not for now". */
const longestLabel = 16;

/** Where the colon or dash is that ends a label such as "csv export:" or "remember:". It is -1 if there is none. */
export function colonIn({ marks, text }: Sentence): number {
  const isColon = ({ start, end }: Mark) =>
    /^(?!\d:\d).(\)?:(?!\/)|(?<= )[-–—] )/u.test(text.slice(start - 1, end + 1));
  return marks.slice(0, longestLabel).findIndex(isColon);
}

export function labelOf(sentence: Sentence, context: RoutingContext): Sentence | undefined {
  const colon = sentence.marks[colonIn(sentence)];
  const hasRest = colon && colon.start > 0 && sentence.text.slice(colon.start + 1).trim() !== '';
  return hasRest ? markUp(`${sentence.text.slice(0, colon.start).trimEnd()}:`, context) : undefined;
}

/** Cuts a sentence after its opening label, which must hold a key word: at a colon, or where the label's words end. */
export function splitLabel(
  sentence: Sentence,
  isLabelWord: (mark: Mark) => boolean,
  isKey: (mark: Mark) => boolean,
): { label: Mark[]; rest?: string } {
  const { marks } = sentence;
  const colon = colonIn(sentence);
  const other = marks.findIndex((mark) => !isLabelWord(mark));
  const opening = marks.slice(0, other < 0 ? undefined : other);
  const lastKey = opening.findLastIndex(isKey);
  const pause = opening.findIndex((mark, at) => at > lastKey && is(mark, 'break'));
  const end = colon > 0 ? colon : pause > 0 ? pause : lastKey + 1;
  const label = marks.slice(0, end);
  return colon > 0 || lastKey >= 0 ? { label, rest: restOf(marks.slice(end), sentence) } : { label: [] };
}

const settings = tags('newTask newLabel agent otherAgent fresh notYet option untilGreen');

/** "New task in api, codex, worktree: bump eslint". Where no label sets it off, the goal is the whole text. */
export function newTaskIn(sentence: Sentence, context: RoutingContext, isAsked: boolean): NewTask {
  const { marks, text, language } = sentence;
  const colon = colonIn(sentence);
  const projectAt = (mark: Mark) => projectIn(mark, sentence, context);
  const isLabelWord = (mark: Mark) =>
    isGlue(mark) ||
    is(mark, ...settings, 'create', 'start', 'use', 'task', 'thing', 'pointer') ||
    /^(proje|repo)/.test(mark.text) ||
    projectAt(mark) !== undefined;
  const opensWithAgent = is(wordsIn(marks)[0], 'agent') && language.head === 'first';
  const { label, rest } =
    isAsked || opensWithAgent
      ? splitLabel(
          sentence,
          isLabelWord,
          (mark) => is(mark, ...settings, 'task') || projectAt(mark) !== undefined,
        )
      : { label: [] };
  const saysMore = label.filter((mark) => isContent(mark) && !isLabelWord(mark)).length > 1;

  // After a colon, "worktree" and "codex" are part of the goal, though a closing "until green" is not.
  const closing = marks.filter(
    (mark) => is(mark, 'notYet', 'untilGreen') && wordsIn(marks.slice(marks.indexOf(mark) + 1)).length === 0,
  );
  const said = colon > 0 && rest && !saysMore ? [...label, ...closing] : marks;
  const isDoer = (mark: Mark, at: number) =>
    label.includes(mark) ||
    marks.slice(0, at).every((each) => isGlue(each) || label.includes(each)) ||
    is(marks[at - 1], 'use', 'have', 'tell') ||
    is(marks[at + 1], 'should', 'wish', 'use') ||
    marks[at + 1]?.form === 'third' ||
    ((mark.form === 'with' ||
      (mark.form === 'to' && is(marks[at - 2], 'give')) ||
      endsClause(marks[at - 1])) &&
      (language.head === 'last' || !marks[at + 1] || isGlue(marks[at + 1])));
  return {
    action: 'new',
    instruction: saysMore ? text : (rest ?? (marks.every(isLabelWord) ? '' : text)),
    agent: marks.find((mark, at) => mark.agent && mark.form !== 'of' && isDoer(mark, at))?.agent,
    project: isAsked ? said.map(projectAt).find(Boolean) : undefined,
    directory: said.some((mark) => is(mark, 'fresh') && /tree|agac/.test(mark.text)) ? 'fresh' : undefined,
    start: isAsked && has(said, 'notYet') ? false : undefined,
    untilGreen: has(said, 'untilGreen') || undefined,
    options: optionsIn(said),
  };
}

/** The project that a word names as a place: "in api", "new api task", "api projesinde", or anywhere in a label. */
export function projectIn(
  mark: Mark,
  sentence: Sentence,
  { projects = [] }: RoutingContext,
): string | undefined {
  const { marks, text, language } = sentence;
  const at = marks.indexOf(mark);
  return projects.find(({ name }) => {
    const [own, written] = [fold(name), fold(text.slice(mark.start, mark.start + name.length + 8))];
    if (!written.startsWith(own)) return false;
    const after = written.slice(own.length);
    const isPlaced =
      at < colonIn(sentence) || is(marks[at - 1], 'in', 'for', 'to') || is(marks[at + 1], 'task', 'newTask');
    const hasEnding = language.head === 'last' && /^(?:[' ]?[yn]?[dt]?[ae](?:ki)?\b| icin)/.test(after);
    return hasEnding || /^ (?:proje|repo)/.test(after) || (isPlaced && !/^[\p{L}\p{N}]/u.test(after));
  })?.id;
}

/** "With opus, high effort, plan first". In "fix the opus decoder", no model is chosen. */
export function optionsIn(marks: Mark[]): RunOptions | undefined {
  const chosen = marks.filter(({ options }, at) => {
    const isSetOff =
      at === 0 || endsClause(marks[at - 1]) || is(marks[at - 1], 'with', 'use', 'in', 'agent', 'option');
    const next = marks[at + 1];
    return options && (next ? !isContent(next) && (isSetOff || is(next, 'with')) : isSetOff);
  });
  return chosen.length > 0 ? chosen.reduce((all, { options }) => ({ ...all, ...options }), {}) : undefined;
}

/** Punctuation that only parts a request from what follows. The dot of "./dist" and the dash of "-5" belong to a word. */
const separators = /^(?:[,;:]|[.!?…]+(?=\s|$))?(?:\s*[,;:.\-–—](?=\s)|—)*\s*/u;

/** The person's own characters from `marks`, which end the sentence, without the words that lead into them. */
export function restOf(marks: readonly Mark[], sentence: Sentence): string | undefined {
  const { text } = sentence;
  let from = sentence.marks.findLast(({ end }) => end <= (marks[0]?.start ?? Infinity))?.end ?? 0;
  if (/^(?:\)?:|\s+:\s)/.test(text.slice(from)))
    return text.slice(text.indexOf(':', from) + 1).trim() || undefined;
  if (marks.length > 0 && marks.every((mark) => isGlue(mark) && !is(mark, 'reply'))) return undefined;

  const firstWord = marks.findIndex((mark) => !is(mark, 'break'));
  for (const mark of marks.slice(Math.max(0, firstWord))) {
    const isLink =
      (is(mark, 'and', 'to') && !is(mark, 'whenDone')) || (is(mark, 'break') && /\p{L}/u.test(mark.text));
    if (!isLink || text.slice(from, mark.start).replace(separators, '') !== '') break;
    from = mark.end;
  }
  return text.slice(from).replace(separators, '').trim() || undefined;
}

/** Whether a follow-up is "fix those", "address the findings", "bunları düzelt" or the like, or only opens so. */
export function asksToFixFindings(text: string): 'only' | 'and-more' | undefined {
  const [first = [], ...more] = clausesOf(markUp(text, { agents: [], now: 0, timeZone: 'UTC' }).marks);
  const words = wordsIn(first);
  const isAboutReview = words.every((mark) =>
    is(mark, 'fix', 'findings', 'review', 'reviewer', 'agent', 'asks', 'pointer'),
  );
  if (!isAboutReview || !has(words, 'fix') || !has(words, 'findings')) return undefined;
  return more.length > 0 ? 'and-more' : 'only';
}
