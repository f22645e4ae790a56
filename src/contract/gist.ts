import { oneLine } from '../model/text';

/** The start of an answer on one line, without Markdown's marks, or a heading such as "Summary" above it. */
export function gist(answer: string, length = 200): string {
  const marks = /^#+ .*\r?\n\s*(?=\S)|```\w*|\*\*|`|^(#+|-|>) |\|[-:| ]{3,}/gm;
  return oneLine(answer.slice(0, 2000).replace(marks, ''), length);
}
