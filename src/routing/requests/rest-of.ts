import { is, isGlue, type Mark } from '../words/mark';
import type { Sentence } from '../words/mark-up';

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
