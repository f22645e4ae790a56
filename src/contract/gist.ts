import { oneLine } from '../model/text';

/** The start of an answer on one line, without Markdown's marks. Its lines may have been joined already. */
export function gist(answer: string, length = 200): string {
  const marks = /```\w*|\*\*|`|^(#+|-|>) |(?<= )#{2,} |\|[-:| ]{3,}/gm;
  return oneLine(answer.slice(0, 2000).replace(marks, ''), length);
}
