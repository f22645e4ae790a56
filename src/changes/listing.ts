import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { msg } from '../i18n/phrase';
import { DevamError, hasCode } from '../model/errors';
import { limits } from '../model/limits';
import { newId } from '../platform/ids';
import { makePrivateDirectory, realPath } from '../platform/paths';
import type { Checkpoint } from './checkpoint';
import type { Contents } from './contents';
import { Disk } from './disk';
import { decodeName, onDisk, splitRecords } from './file-names';
import { git, GitError, gitPath, type GitContext } from './git';
import type { GitHistory } from './git-history';
import type { Repositories } from './repositories';

/** Git lists half a million files in a few seconds. A folder that takes this long is far past the limit. */
const listingMs = 30_000;

/** What one listing leaves for the next, so that an index that has not changed is not read again. */
export interface LastListing {
  /** By the prefix of each repository: its tracked files, and the state of the index that named them. */
  tracked: ReadonlyMap<string, { index: string; names: ReadonlySet<string> }>;
  /** The names that its checkpoint does not simply hold as tracked files. Only these can come or go without the index changing. */
  loose: ReadonlySet<string>;
}

export interface Listing extends Pick<LastListing, 'tracked'> {
  has(name: string): boolean;
  /** The names that are listed, and that the previous checkpoint lacks. */
  added: Set<string>;
  /** The names of the previous checkpoint that may have become listed or unlisted. */
  doubtful: Iterable<string>;
  untracked: Set<string>;
  /** The nested repositories and worktrees, which are names of no file. */
  folders: string[];
  histories: GitHistory[];
}

/** Lists a directory, through its nested repositories. Devam's own contents are never listed. */
export async function listDirectory(
  { directory, environment, repositories }: GitContext & { repositories: Repositories },
  { directory: own, scratch }: Contents,
  previous: Checkpoint['files'],
  last?: LastListing,
): Promise<Listing> {
  const ownPrefix = `${path.relative(directory, own).replaceAll(path.sep, '/')}/`;
  const disk = new Disk(directory);
  const tracked = new Map<string, { index: string; names: ReadonlySet<string> }>();
  const [added, untracked, prefixes] = [new Set<string>(), new Set<string>(), new Set([''])];
  const [folders, histories]: [string[], GitHistory[]] = [[], []];
  let count = 0;

  for (const prefix of prefixes) {
    const context = { directory: path.resolve(directory, prefix), environment };
    const repository = await repositories.read(context, prefix);
    if (!repository && isHomeOrRoot(context))
      throw tooLarge(directory, msg`It is a home folder or a whole disk.`);
    const index = repository ? indexStateIn(repository.folders.own) : '';
    const known = last?.tracked.get(prefix);
    const isKnown = known?.index === index;
    const files = repository
      ? await listRepository(context, scratch, { objects: repository.folders.objects, withTracked: !isKnown })
      : { untracked: await listPlainFolder(context, scratch), tracked: [] };
    if (repository) histories.push(repository.history);

    const others = Array.from(files.untracked, (name) => prefix + name);
    const entry = isKnown
      ? known
      : { index, names: new Set(Array.from(files.tracked, (name) => prefix + name)) };
    tracked.set(prefix, entry);
    if ((count += others.length + entry.names.size) > limits.fileCount) throw tooLarge(directory);
    for (const name of others) untracked.add(name);
    const unsettled = isKnown && last ? [...last.loose].filter((name) => entry.names.has(name)) : entry.names;
    for (const listed of [...others, ...unsettled]) {
      if (previous.has(listed)) continue;
      const name = listed.replace(/\/$/, '');
      if (!disk.stat(`${name}/.git`)) {
        if (!name.startsWith(ownPrefix)) added.add(name);
        continue;
      }
      folders.push(name);
      if (!repository || !isLinkedWorktree(disk, name)) prefixes.add(`${name}/`);
    }
  }

  const lists = [untracked, ...Array.from(tracked.values(), ({ names }) => names)];
  const isAsBefore =
    last?.tracked.size === tracked.size &&
    [...tracked].every(([at, entry]) => last.tracked.get(at) === entry);
  const doubtful = isAsBefore ? last.loose : previous.keys();
  return {
    has: (name) => lists.some((list) => list.has(name)),
    added,
    doubtful,
    untracked,
    folders,
    histories,
    tracked,
  };
}

/** An index ends in its own checksum, unless git has been told to skip that. */
function indexStateIn(gitDirectory: string): string {
  let descriptor;
  try {
    descriptor = fs.openSync(path.join(gitDirectory, 'index'), 'r');
    const { ino, size, ctimeMs } = fs.fstatSync(descriptor);
    const checksum = Buffer.alloc(20);
    fs.readSync(descriptor, checksum, 0, checksum.length, Math.max(0, size - checksum.length));
    return `${ino} ${size} ${ctimeMs} ${checksum.toString('hex')}`;
  } catch {
    // There is none yet, or git is replacing it. No later state will equal this one.
    return newId();
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}

/** A worktree inside a checkout is another place of work, with turns of its own. */
function isLinkedWorktree(disk: Disk, folder: string): boolean {
  const stat = disk.stat(`${folder}/.git`);
  const pointer = typeof stat === 'object' && stat.isFile() && disk.read(`${folder}/.git`, stat);
  return !!pointer && /[\\/]worktrees[\\/][^\\/]+\s*$/.test(pointer.toString());
}

/** The files that git tracks or would offer to add. A nested repository is one name, perhaps ending in a slash. */
export async function listRepository(
  context: GitContext,
  scratch: string,
  { objects, withTracked = true }: { objects?: string; withTracked?: boolean } = {},
) {
  const variables = await privateObjectVariables(context, scratch, objects);
  const which = withTracked ? ['-t', '--cached'] : ['-t'];
  const output = await listFiles(context, [...which, '--sparse'], variables).catch((error: unknown) => {
    const predatesSparse = error instanceof GitError && error.status === 129;
    if (predatesSparse) return listFiles(context, which, variables);
    throw error;
  });
  // Each name follows a tag and a space. The untracked ones come first, and their tag is a question mark.
  let end = 0;
  while (output[end] === '?'.charCodeAt(0)) end = output.indexOf(0, end) + 1;
  return {
    untracked: splitRecords(output.subarray(0, end), 2),
    tracked: splitRecords(output.subarray(end), 2),
  };
}

export async function listIgnoredFolders(context: GitContext, scratch: string): Promise<string[]> {
  const output = await listFiles(
    context,
    ['--ignored', '--directory'],
    await privateObjectVariables(context, scratch),
  );
  return [...splitRecords(output)].filter((name) => name.endsWith('/'));
}

/** The files of a folder that is in no repository. Its `.gitignore` files count, where git is installed. */
async function listPlainFolder(context: GitContext, scratch: string): Promise<Iterable<string>> {
  const { directory } = context;
  // Git prints nothing until it has listed everything, while a walk of our own can stop at the limit.
  const walked = fs.existsSync(path.join(directory, '.gitignore')) ? undefined : await walk(directory);
  if (walked?.every((name) => !name.endsWith('/.gitignore'))) return walked;

  for (const part of ['objects', 'refs']) makePrivateDirectory(path.join(scratch, part));
  const head = path.join(scratch, 'HEAD');
  if (!fs.existsSync(head)) fs.writeFileSync(head, 'ref: refs/heads/main\n', { mode: 0o600 });
  try {
    const variables = { GIT_DIR: scratch, GIT_WORK_TREE: directory };
    return splitRecords(await listFiles(context, ['--exclude=node_modules/'], variables));
  } catch (error) {
    if (error instanceof GitError && error.status === 'not-installed') return walked ?? walk(directory);
    throw error;
  }
}

/** Reading a sparse index can write trees. With these variables they do not land in the person's repository. */
export async function privateObjectVariables(
  context: GitContext,
  scratch: string,
  objects?: string,
): Promise<Record<string, string>> {
  const theirs = objects ?? (await gitPath(context, 'objects'));
  return {
    GIT_OBJECT_DIRECTORY: makePrivateDirectory(path.join(scratch, 'objects')),
    GIT_ALTERNATE_OBJECT_DIRECTORIES: `"${theirs.replace(/["\\]/g, '\\$&')}"`,
  };
}

export function tooLarge(
  directory: string,
  reason = msg`It holds more than ${limits.fileCount} files.`,
): DevamError {
  const text = msg`Changes in ${directory} are not tracked. ${reason} Work in a smaller folder, or list what is generated in .gitignore.`;
  return new DevamError('too-large', text);
}

export function isHomeOrRoot({ directory, environment }: GitContext): boolean {
  const homes = [environment.HOME, environment.USERPROFILE, os.homedir()];
  return path.dirname(directory) === directory || homes.some((home) => home && realPath(home) === directory);
}

async function listFiles(
  context: GitContext,
  more: string[],
  variables: Record<string, string>,
): Promise<Buffer> {
  const signal = AbortSignal.timeout(listingMs);
  try {
    const args = ['ls-files', '-z', '--others', '--exclude-standard', ...more];
    return await git({ ...context, signal }, args, { variables });
  } catch (error) {
    throw signal.aborted ? tooLarge(context.directory, msg`Listing its files takes too long.`) : error;
  }
}

async function walk(directory: string): Promise<string[]> {
  const names: string[] = [];
  const folders = [''];
  for (let folder; (folder = folders.pop()) !== undefined;) {
    const children = await childrenOf(onDisk(directory, folder));
    const isRepository = folder !== '' && children.some(({ name }) => name === '.git');
    if (isRepository) names.push(folder);
    for (const { name, isFolder } of isRepository ? [] : children) {
      if (name === '.git' || (isFolder && name === 'node_modules')) continue;
      if (isFolder) folders.push(`${folder}${name}/`);
      else names.push(folder + name);
    }
    if (names.length + folders.length > limits.fileCount) throw tooLarge(directory);
  }
  return names;
}

async function childrenOf(folder: string | Buffer) {
  try {
    const children = await fs.promises.readdir(folder, { withFileTypes: true, encoding: 'buffer' });
    return children.map((child) => ({ name: decodeName(child.name), isFolder: child.isDirectory() }));
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR', 'EACCES', 'EPERM', 'ENAMETOOLONG')) return [];
    throw error;
  }
}
