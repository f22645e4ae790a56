import { Argument, Option } from 'commander';
import fs from 'node:fs';
import path from 'node:path';
import { joined, msg, type Translator } from '../../i18n/phrase';
import { decodeText } from '../../model/decode-text';
import { DevamError, messageOf } from '../../model/errors';
import { limits } from '../../model/limits';
import { checkAttachmentSizes, type Upload } from '../../model/message';
import { newId } from '../../platform/ids';
import { makePrivateDirectory } from '../../platform/paths';
import type { Shell } from './shell';

export function ordinal(text: string): number {
  const number = Number(/^#?([1-9]\d{0,14})$/.exec(text)?.[1]);
  if (Number.isNaN(number))
    throw new DevamError('bad-input', msg`'${text}' must be a number from 1 up, such as 41.`);
  return number;
}

export const taskArgument = (t: Translator) =>
  new Argument('<task>', t`the task's number`).argParser(ordinal);

export const runOption = (t: Translator, description = t`a run of the task (default: the current one)`) =>
  new Option('--run <number>', description).argParser(ordinal);

/** For an option that can be repeated. */
export const collect = (value: string, earlier: string[] = []) => [...earlier, value];

export const attachOption = (t: Translator) =>
  new Option('--attach <file>', t`send an image or a file with it; repeat it for more`).argParser(collect);

/** Sizes are checked first, so that a huge file is never read. */
export function readAttachments(files: string[]): Upload[] | undefined {
  if (files.length === 0) return undefined;
  const sizeOf = (file: string) => {
    const stat = fs.statSync(file);
    if (!stat.isFile()) throw new DevamError('bad-input', msg`${file} is not a file, so nothing was sent.`);
    return stat.size;
  };
  try {
    checkAttachmentSizes(files.map((file) => ({ name: file, size: sizeOf(file) })));
    return files.map((file) => ({ name: path.basename(file), base64: fs.readFileSync(file, 'base64') }));
  } catch (error) {
    if (error instanceof DevamError) throw error;
    throw new DevamError(
      'bad-input',
      msg`An attachment cannot be read, so nothing was sent: ${messageOf(error)}`,
    );
  }
}

/** A prefix that hides a word's leading dash from the parser. No real argument can hold a NUL. */
const shield = '\0';

/** Keeps a quoted sentence that starts with a dash, given to `new` or `say`, from being read as an option. */
export function shieldWords(argv: string[]): string[] {
  const command = argv.slice(2).find((word) => !word.startsWith('-'));
  if (command !== 'new' && command !== 'say' && command !== 'remember') return argv;
  return argv.map((word) => (/^-\S*\s/.test(word) ? shield + word : word));
}

/** The words of a command line as one text. A lone `-` reads them from `input`, and stops at the size limit. */
export async function readWords(words: string[], input: AsyncIterable<Buffer>): Promise<string> {
  if (words.length !== 1 || words[0] !== '-') return words.join(' ').replaceAll(shield, '');
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of input) {
    chunks.push(chunk);
    if ((size += chunk.length) > limits.messageBytes) {
      throw new DevamError(
        'too-large',
        msg`Standard input is longer than the limit of ${limits.messageBytes / 1024} KB. Save it as a file and name the file instead.`,
      );
    }
  }
  return decodeText(Buffer.concat(chunks));
}

const mostUnsent = 20;

/** Runs `send`. If that is refused, the words are saved in a file, which the error names: a pipe cannot be read again. */
export async function keepingWords<T>(shell: Shell, words: string, send: () => Promise<T>): Promise<T> {
  try {
    return await send();
  } catch (error) {
    if (!(error instanceof DevamError) || !words.trim()) throw error;
    const file = saveUnsent(path.join(shell.installation.home.root, 'unsent'), words);
    if (!file) throw error;
    throw new DevamError(error.code, joined([error.text, msg`Your words are saved in ${file}`], '\n'), {
      cause: error,
    });
  }
}

/** Nothing, if the disk refuses too. The first refusal is the one to report. */
function saveUnsent(folder: string, words: string): string | undefined {
  try {
    const file = path.join(makePrivateDirectory(folder), `${Date.now()}-${newId().slice(0, 4)}.txt`);
    fs.writeFileSync(file, words, { mode: 0o600 });
    for (const old of fs.readdirSync(folder).sort().slice(0, -mostUnsent))
      fs.rmSync(path.join(folder, old), { force: true });
    return file;
  } catch {
    return undefined;
  }
}
