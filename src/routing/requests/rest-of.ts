import { is, isGlue, type Mark } from '../words/mark';

/** The person's own characters from `marks` to the end, without the words that lead into them. */
export function restOf(marks: readonly Mark[], text: string): string | undefined {
  if (marks.every(isGlue)) return undefined;
  const first = marks.findIndex((mark) => !is(mark, 'break', 'and', 'to'));
  const lead = marks[first - 1];
  return text.slice(lead ? lead.end : marks[0]?.start).trim();
}
