import * as z from 'zod';
import { msg, type Phrase } from '../i18n/phrase';
import { visible } from './text';

/** What an "always allow" rule covers. A rule is Devam's own, and holds for one task. */
export const RuleScope = z.discriminatedUnion('kind', [
  /** Single commands that start with these words. */
  z.object({ kind: z.literal('prefix'), words: z.array(z.string()).min(1) }),
  z.object({ kind: z.literal('command'), command: z.string() }),
  z.object({ kind: z.literal('files'), paths: z.array(z.string()) }),
  z.object({ kind: z.literal('folder'), directory: z.string() }),
  z.object({ kind: z.literal('tool'), tool: z.string() }),
]);
export type RuleScope = z.infer<typeof RuleScope>;

export function describeScope(scope: RuleScope): Phrase {
  switch (scope.kind) {
    case 'prefix':
      return msg`single commands that start with "${visible(scope.words.map(quoted).join(' '))}"`;
    case 'command':
      return msg`exactly the command "${visible(scope.command)}"`;
    case 'files':
      return msg`changes to ${visible(scope.paths.join(', '))}`;
    case 'folder':
      return msg`changes to files in ${visible(scope.directory)}, except hidden ones`;
    case 'tool':
      return msg`every use of ${visible(scope.tool)}`;
  }
}

/** Whether `command` runs one program and nothing else, and begins with exactly these words. */
export function startsWithWords(command: string, prefix: string[]): boolean {
  const words = wordsOf(command);
  const [shell = '', flag = '', script] = words ?? [];
  if (words?.length === 3 && script && systemShell.test(shell) && /^-l?c$/.test(flag))
    return startsWithWords(script, prefix);
  return words !== undefined && prefix.every((word, at) => words[at] === word);
}

const systemShell = /^(?:(?:\/usr|\/usr\/local|\/opt\/homebrew)?\/bin\/)?(?:ba|z)?sh$/;
const bare = String.raw`[\p{L}\p{N}_@+=:,./-]`;
/** Characters that no shell acts on, or a quoted text in which nothing is expanded or escaped. */
const piece = new RegExp(String.raw`${bare}|'([^'\\\r\n‘-‟]*)'|"([^"$\x60\\!\r\n‘-‟]*)"`, 'gu');
const word = new RegExp(`(?:${piece.source})+`, 'gu');

/**
 * A command's words, or `undefined` if it holds anything but words: an operator, a redirection, a substitution, a glob or
 * a second line. It accepts less than a shell's parser would, so that whatever is in doubt is asked about. PowerShell
 * takes typographic quotes for quotes.
 */
function wordsOf(command: string): string[] | undefined {
  if (!/^[ \t]*$/.test(command.replace(word, ''))) return undefined;
  const unquote = (text: string, single?: string, double?: string) => single ?? double ?? text;
  return (command.match(word) ?? []).map((each) => each.replace(piece, unquote));
}

const quoted = (text: string) => (/\s/.test(text) ? `'${text}'` : text);
