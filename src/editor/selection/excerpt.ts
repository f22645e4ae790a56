import * as z from 'zod';
import { cut } from '../../model/text';
import { Ordinal } from '../../model/values';

/** Some lines of a file that the person points at, and what the editor finds wrong with them. */
export const Excerpt = z.object({
  /** The workspace folder that holds the file, if one does. */
  folder: z.string().optional(),
  /** The task in whose diff the lines are, if they are in one. */
  task: Ordinal.optional(),
  /** Relative to that folder, so that it also names the file in a worktree. */
  path: z.string(),
  first: Ordinal,
  last: Ordinal,
  language: z.string(),
  code: z.string(),
  unsaved: z.boolean(),
  problems: z.array(z.string()),
});
export type Excerpt = z.infer<typeof Excerpt>;

/** The agent can read the rest from the file. */
const codeLength = 8000;

export function placeOf({ path, first, last }: Excerpt): string {
  return first === last ? `${path}:${first}` : `${path}:${first}-${last}`;
}

/** The person's words come first, since they become the task's title. What follows is for the agent, in English. */
export function promptWith(words: string, excerpt: Excerpt): string {
  const { language, code, unsaved, problems } = excerpt;
  const shown = cut(code, codeLength);
  const fence = '`'.repeat(Math.max(2, ...(shown.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return [
    words,
    `In ${placeOf(excerpt)}${unsaved ? ' (as it is in my editor, not saved yet)' : ''}:`,
    `${fence}${language}\n${shown}\n${fence}`,
    ...problems.map((problem) => `The editor reports: ${problem}`),
  ].join('\n\n');
}
