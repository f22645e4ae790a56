import { msg, type Text } from '../../i18n/phrase';
import type { Interpretation, RoutedIntent } from '../decision';
import type { Target } from '../finder/find-tasks';
import { is, isGlue, type Mark } from '../words/mark';
import type { Sentence } from '../words/mark-up';

export interface RouteOutcome {
  reading: Interpretation;
  candidates: number[];
  why: Text;
  /** The text after the request, which may hold another. */
  rest?: string;
  /** The word that asks for it, by which the guard finds the request's clause. */
  verb?: Mark;
}

/** What the words may ask for, and of which tasks, when that is too unsure to act on. */
export interface Doubt {
  intended: RoutedIntent;
  candidates: number[];
}

/** An intent with its task, or the question that would supply one. */
export function outcomeOf(intent: RoutedIntent, target: Target, why: Text): RouteOutcome {
  const { candidates } = target;
  if (target.task !== undefined) return { reading: { ...intent, task: target.task }, candidates, why };
  return {
    reading: { action: 'ask', because: target.because, intended: intent },
    candidates,
    why: whyAsk[target.because],
  };
}

const whyAsk = {
  'several-tasks': msg`several tasks fit these words`,
  'no-such-task': msg`no task fits these words`,
  'no-task': msg`there is no current task`,
};

/** Punctuation that only parts a request from what follows. The dot of "./dist" and the dash of "-5" belong to a word. */
const separators = /^(?:[,;:]|[.!?…]+(?=\s|$))?(?:\s*[,;:.\-–—](?=\s)|—)*\s*/u;

/** The person's own characters from `marks`, which end the sentence, without the words that lead into them. */
export function restOf(marks: readonly Mark[], sentence: Sentence): string | undefined {
  const { text } = sentence;
  const words = marks.slice(
    Math.max(
      0,
      marks.findIndex((mark) => !is(mark, 'break')),
    ),
  );
  const earlier = sentence.marks.findLast(({ end }) => end <= (marks[0]?.start ?? Infinity));
  let from = earlier?.end ?? 0;
  const isQuoted = /^(?::|\s+:\s)/.test(text.slice(from));
  if (isQuoted) return text.slice(text.indexOf(':', from) + 1).trim() || undefined;
  if (marks.length > 0 && marks.every((mark) => isGlue(mark) && !is(mark, 'reply'))) return undefined;

  for (const mark of words) {
    const isLink = is(mark, 'and', 'to') || (is(mark, 'break') && /\p{L}/u.test(mark.text));
    if (!isLink || text.slice(from, mark.start).replace(separators, '') !== '') break;
    from = mark.end;
  }
  return text.slice(from).replace(separators, '').trim() || undefined;
}
