import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { hasCode } from '../model/errors';
import { makePrivateDirectory, realPath } from '../platform/paths';
import type { Contents } from './contents';

/** Who works in a session. A shell's is the person, and a reviewer cannot write. */
export const Author = z.enum(['agent', 'person', 'reviewer']);
export type Author = z.infer<typeof Author>;

const entry = <const Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), at: z.number(), ...shape });

const LogEntry = z.discriminatedUnion('type', [
  /** The log is in use for as long as the file `inUseWhile` exists. */
  entry('opened', {
    directory: z.string(),
    addDirs: z.array(z.string()).optional(),
    author: Author,
    inUseWhile: z.string(),
  }),
  entry('reports', { everything: z.boolean() }),
  entry('edited', { files: z.array(z.string()) }),
  entry('began', { id: z.string(), directory: z.string(), words: z.array(z.string()) }),
  entry('ended', { id: z.string() }),
  entry('closed', {}),
]);
type LogEntry = z.infer<typeof LogEntry>;

/** What one turn's agent, or the person's editor, is known to have done. Paths are absolute. */
export interface Claims {
  author: Author;
  /** Where its commands may write, besides the directory that each runs in. */
  addDirs?: string[];
  /** Each says that its files, or all under its folders, were written just before `at`. */
  edits: { at: number; files: string[] }[];
  commands: Command[];
}

export interface Command {
  from: number;
  to: number;
  directory: string;
  /** The words of its command line that may name files. */
  words: string[];
  /** `background` outlasted its turn. `whole-turn` stands for an agent that reports nothing. */
  kind: 'ended' | 'running' | 'background' | 'whole-turn';
}

const personsLog = 'person';

/**
 * One turn's claims. They are mirrored in a folder that the project's keepers share, so that turns which overlap can tell
 * their work apart with no owner running, and so that a lost keeper's turn can still be credited.
 */
export class ClaimLog {
  private readonly file: string;
  private readonly entries: LogEntry[];

  constructor(
    private readonly contents: Contents,
    private readonly turnId: string,
  ) {
    this.file = path.join(contents.claims, turnId);
    this.entries = readLines(this.file, LogEntry);
  }

  get isEmpty(): boolean {
    return this.entries.length === 0;
  }

  /** If the disk is full this throws, and the entry still counts for this turn. */
  add(added: LogEntry): void {
    this.entries.push(added);
    makePrivateDirectory(this.contents.claims);
    appendLine(this.file, added);
  }

  read(): { own: Claims; others: Claims[]; person: Claims } {
    const others = logsOf(this.contents).filter(({ name }) => name !== this.turnId);
    return {
      own: claimsIn(this.entries, Infinity),
      others: others.map(({ entries, inUse, writtenAt }) => claimsIn(entries, inUse ? Infinity : writtenAt)),
      person: claimsIn(readLines(path.join(this.contents.claims, personsLog), LogEntry), Infinity),
    };
  }
}

/** Tells the project's open turns that the person has just saved, made, moved or deleted a file or a folder. */
export function claimForPerson(contents: Contents, file: string): void {
  if (!fs.existsSync(contents.claims) || fs.readdirSync(contents.claims).length === 0) return;
  const edited: LogEntry = { type: 'edited', at: Date.now(), files: realNames(file) };
  appendLine(path.join(contents.claims, personsLog), edited);
}

/** Removes the logs that no open turn overlaps. */
export function removeSpentClaims(contents: Contents): void {
  const logs = logsOf(contents);
  const oldest = Math.min(...logs.flatMap(({ inUse, entries }) => (inUse ? (entries[0]?.at ?? []) : [])));
  const spent = logs.flatMap(({ name, inUse, writtenAt }) => (!inUse && writtenAt < oldest ? name : []));
  for (const name of oldest === Infinity ? [...spent, personsLog] : spent)
    fs.rmSync(path.join(contents.claims, name), { force: true });
}

/** A path as checkpoints know it, and its target too if it is a link. It need not exist. */
export function realNames(file: string): string[] {
  return [...new Set([path.join(realPath(path.dirname(file)), path.basename(file)), realPath(file)])];
}

export function appendLine(file: string, value: unknown): void {
  fs.appendFileSync(file, `${JSON.stringify(value)}\n`, { mode: 0o600 });
}

/** The values that `appendLine` wrote, apart from one that a crash cut short. */
export function readLines<T>(file: string, schema: z.ZodType<T>): T[] {
  let text = '';
  try {
    text = fs.readFileSync(file, 'utf8');
  } catch (error) {
    if (!hasCode(error, 'ENOENT')) throw error;
  }
  return text.split('\n').flatMap((line) => {
    try {
      return [schema.parse(JSON.parse(line))];
    } catch {
      return [];
    }
  });
}

function logsOf({ claims }: Contents) {
  const names = fs.existsSync(claims) ? fs.readdirSync(claims) : [];
  return names.flatMap((name) => {
    const file = path.join(claims, name);
    const entries = name === personsLog ? [] : readLines(file, LogEntry);
    const [first] = entries;
    const writtenAt = fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    return first?.type === 'opened'
      ? { name, entries, writtenAt, inUse: fs.existsSync(first.inUseWhile) }
      : [];
  });
}

/** What is still running counts until the log was closed, or failing that until `until`. */
function claimsIn(entries: LogEntry[], until: number): Claims {
  const opened = entries.find((each) => each.type === 'opened');
  const closed = entries.find((each) => each.type === 'closed');
  const claims: Claims = {
    author: opened?.author ?? 'person',
    addDirs: opened?.addDirs,
    edits: [],
    commands: [],
  };
  if (claims.author === 'reviewer') return claims;

  const to = closed?.at ?? until;
  const running = new Map<string, Command>();
  for (const each of entries) {
    if (each.type === 'edited') claims.edits.push(each);
    if (each.type === 'began') {
      const { at: from, directory, words } = each;
      const command: Command = { from, to, directory, words, kind: closed ? 'background' : 'running' };
      running.set(each.id, command);
      claims.commands.push(command);
    }
    const finished = each.type === 'ended' && running.get(each.id);
    if (finished) Object.assign(finished, { to: each.at, kind: 'ended' });
  }
  if (opened && !entries.findLast((each) => each.type === 'reports')?.everything)
    claims.commands.push({ from: opened.at, to, directory: opened.directory, words: [], kind: 'whole-turn' });
  return claims;
}

/** A variable, a substitution, a brace list or a glob: text that is not known until the command runs. */
const unknown = /(?:\$\w+|\$?\{[^{}\s]*\}|[*?])+/g;

/** These keep a pasted script from making the log large or the matching slow. */
const [mostWords, longestWord, mostUnknowns] = [300, 300, 3];

/** The words of a command line that may name files, with `*` for each part that is not known. */
export function pathWordsIn(line: string): string[] {
  const words = line
    .replace(/["'](?=\$)|(?<=\$\w+|\})["']/g, '')
    .replaceAll(path.sep, '/')
    .normalize()
    .split(/[\s"'`;|&<>()=]+/)
    .filter((word) => word.length <= longestWord && !word.startsWith('-'))
    .map((word) => word.replace(unknown, '*').replace(/^\.\//, ''))
    // `*.ts` says nothing about whose a file is.
    .filter((word) => /[^*/.]/.test(word.replace(/\*\.\w+$/, '')))
    .filter((word) => word.split('*').length <= mostUnknowns + 1);
  return [...new Set(words)].slice(0, mostWords);
}

/** Whether one of `words` is the end of a file's path. The command may have changed its directory, so no more is asked. */
export function fileMatcher(words: string[]): (file: string) => boolean {
  const patterns = words.map((word) => word.replace(/[^\w*]/g, '\\$&').replaceAll('*', '[^/]*'));
  const pattern = new RegExp(`(?:^|/)(?:${patterns.join('|')})$`, process.platform === 'linux' ? '' : 'i');
  return (file) => pattern.test(file.replaceAll(path.sep, '/').normalize());
}
