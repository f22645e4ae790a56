import { Argument, InvalidArgumentError, Option } from 'commander';
import { buffer } from 'node:stream/consumers';
import { decodeText } from '../../model/decode-text';

export function ordinal(text: string): number {
  const number = Number(/^#?([1-9]\d{0,14})$/.exec(text)?.[1]);
  if (Number.isNaN(number)) throw new InvalidArgumentError('It must be a number from 1 up, such as 41.');
  return number;
}

export const taskArgument = () => new Argument('<task>', "the task's number").argParser(ordinal);

export const runOption = (otherwise = 'the current one') =>
  new Option('--run <number>', `a run of the task (default: ${otherwise})`).argParser(ordinal);

/** No real argument can hold a NUL. */
const shield = '\0';

/** Keeps a quoted sentence that starts with a dash, given to `new` or `say`, from being read as an option. */
export function shieldWords(argv: string[]): string[] {
  const command = argv.slice(2).find((word) => !word.startsWith('-'));
  if (command !== 'new' && command !== 'say') return argv;
  return argv.map((word) => (/^-\S*\s/.test(word) ? shield + word : word));
}

/** The words of a command line as one text. A lone `-` reads them from standard input, which has no size limit of its own. */
export async function textOf(words: string[]): Promise<string> {
  return words.length === 1 && words[0] === '-'
    ? decodeText(await buffer(process.stdin))
    : words.join(' ').replaceAll(shield, '');
}
