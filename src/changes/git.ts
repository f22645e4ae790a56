import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { msg, type Text } from '../i18n/phrase';
import { DevamError, hasCode, messageOf } from '../model/errors';
import type { FileVersion } from '../model/file-change';
import { findExecutable } from '../platform/find-executable';
import { endProcessTree, identify } from '../platform/processes';
import { splitRecords } from './file-names';

export type Environment = Readonly<Record<string, string | undefined>>;

/** Where git runs, and with whose settings. */
export interface GitContext {
  directory: string;
  environment: Environment;
  /** An index file of our own, to use in place of the person's. */
  index?: string;
  /** Ends git, with the hooks, filters and helpers that it has started. */
  signal?: AbortSignal;
}

interface Options {
  input?: Buffer | string;
  /** Variables of our own, which are set after the inherited ones are scrubbed. */
  variables?: Environment;
  /** Lets the repository's hooks run. */
  hooks?: boolean;
}

/** Runs git. Every call goes through here. Resolves to its output, or rejects with a `GitError`. */
export async function git(context: GitContext, args: string[], options: Options = {}): Promise<Buffer> {
  const { directory, signal: cancel } = context;
  const program = process.platform === 'win32' ? await gitOnWindows(context.environment) : 'git';
  return new Promise((resolve, reject) => {
    const child = spawn(program, [...always, ...(options.hooks ? [] : noHooks), ...args], {
      cwd: directory,
      env: {
        ...withoutGitOverrides(context.environment),
        LC_ALL: 'C',
        GIT_TERMINAL_PROMPT: '0',
        GIT_INDEX_FILE: context.index,
        ...options.variables,
      },
      windowsHide: true,
    });
    const end = () => {
      const root = child.pid === undefined ? undefined : identify(child.pid);
      endProcessTree({ roots: root ? [root] : [], mark: randomUUID() }).then(
        // What has left the tree may hold the pipes for good.
        () => [child.stdout.destroy(), child.stderr.destroy()],
        reject,
      );
    };
    if (cancel?.aborted) end();
    else cancel?.addEventListener('abort', end);
    const [output, errors]: [Buffer[], Buffer[]] = [[], []];
    child.stdout.on('data', (chunk: Buffer) => output.push(chunk));
    child.stderr.on('data', (chunk: Buffer) => errors.push(chunk));
    // Git may exit without reading its input. Its exit status then says why.
    child.stdin.on('error', () => undefined).end(options.input);
    child.on('error', (error) => reject(failureToStart(error, directory)));
    child.on('close', (status, signal) => {
      cancel?.removeEventListener('abort', end);
      const stderr = Buffer.concat(errors).toString().trim();
      const command = `git ${args[0] ?? ''}`;
      const message = signal
        ? msg`${command} was ended by ${signal} in ${directory}: ${stderr}`
        : msg`${command} exited with status ${String(status)} in ${directory}: ${stderr}`;
      if (status === 0) resolve(Buffer.concat(output));
      else reject(new GitError(message, status ?? -1, stderr));
    });
  });
}

/** Git's output as text, without its last line break. */
export async function gitText(context: GitContext, args: string[], options?: Options): Promise<string> {
  return (await git(context, args, options)).toString().replace(/\n$/, '');
}

/** Asks a question that git answers with exit status 1 for "no" or "none". */
export async function gitTextIfAny(
  context: GitContext,
  args: string[],
  options?: Options,
): Promise<string | undefined> {
  try {
    return await gitText(context, args, options);
  } catch (error) {
    if (error instanceof GitError && error.status === 1) return undefined;
    throw error;
  }
}

/** Reads a list that git writes with `-z`. */
export async function gitList(context: GitContext, args: string[], options?: Options): Promise<string[]> {
  return [...splitRecords(await git(context, args, options))];
}

/** Where the repository keeps `name`, which differs in a linked worktree. */
export async function gitPath(context: GitContext, name: 'index' | 'objects'): Promise<string> {
  return path.resolve(context.directory, await gitText(context, ['rev-parse', '--git-path', name]));
}

/** "git version 2.39.5", or a `GitError` that says git is missing. */
export function gitVersion(environment: Environment): Promise<string> {
  return gitText({ directory: os.tmpdir(), environment }, ['--version']);
}

export class GitError extends DevamError {
  constructor(
    message: Text,
    readonly status: number | 'not-installed',
    readonly stderr = '',
  ) {
    super('git', message);
  }
}

/** For a `catch`, where git's failure means only that there is no answer. */
export function unlessGitFails(error: unknown): undefined {
  if (!(error instanceof GitError)) throw error;
}

export function directoryMissing(directory: string): DevamError {
  return new DevamError(
    'directory-missing',
    msg`The folder ${directory} does not exist. Put it back, or choose another.`,
  );
}

/** Windows would look for `git` in the repository first. */
async function gitOnWindows(environment: Environment): Promise<string> {
  const program = await findExecutable('git', environment as Record<string, string>);
  if (program) return program.file;
  throw notInstalled();
}

const notInstalled = () =>
  new GitError(msg`Git was not found on the PATH. Install git, then try again.`, 'not-installed');

/** Git for Windows stops at 260 characters unless it is told otherwise, and a worktree's paths are longer than the checkout's. */
const always = ['--no-optional-locks', '-c', 'core.fsmonitor=false', '-c', 'core.longpaths=true'];
const noHooks = ['-c', `core.hooksPath=${os.devNull}`];

/** What a hook or an alias that started the editor may have left, and which would redirect git. */
const redirecting =
  /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|NAMESPACE|PREFIX|CONFIG|GRAFT_FILE|SHALLOW_FILE|QUARANTINE_PATH|EXTERNAL_DIFF|DIFF_OPTS|\w+_PATHSPECS)$/i;

function withoutGitOverrides(environment: Environment): Environment {
  return Object.fromEntries(Object.entries(environment).filter(([name]) => !redirecting.test(name)));
}

function failureToStart(error: Error, directory: string): Error {
  if (!fs.existsSync(directory)) return directoryMissing(directory);
  return hasCode(error, 'ENOENT')
    ? notInstalled()
    : new GitError(msg`Git could not run in ${directory}: ${messageOf(error)}`, -1);
}

/** A file as a tree or the index holds it. */
export interface GitEntry {
  mode: FileVersion['mode'];
  blob: string;
}

export const gitModes = { file: '100644', executable: '100755', symlink: '120000' } as const;

/** Nothing, for a submodule, a folder or an absent side. */
export function gitEntry(gitMode = '', blob = ''): GitEntry | undefined {
  const mode = modes.get(gitMode);
  return mode && { mode, blob };
}

const modes = new Map<string, GitEntry['mode']>(
  (['file', 'executable', 'symlink'] as const).map((mode) => [gitModes[mode], mode]),
);

/** Runs `diff-tree` or `diff-index`, for the paths under the context's directory. */
export async function rawDiff(context: GitContext, [command, ...args]: [string, ...string[]]) {
  const records = await gitList(context, [command, '-z', '--no-renames', '--relative', ...args, '--']);
  return records.flatMap((record, at) => {
    if (at % 2) return [];
    const [oldMode, newMode, oldBlob, newBlob] = record.slice(1).split(' ');
    return [
      { name: records[at + 1] ?? '', from: gitEntry(oldMode, oldBlob), to: gitEntry(newMode, newBlob) },
    ];
  });
}
