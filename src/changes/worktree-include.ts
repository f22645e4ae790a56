import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { msg } from '../i18n/phrase';
import { decodeText } from '../model/decode-text';
import { DevamError } from '../model/errors';
import { Disk } from './disk';
import { decodeName, joinRecords, onDisk, parentOf, staysInside } from './file-names';
import { GitError, gitList, type Environment, type GitContext } from './git';

const listName = '.worktreeinclude';

/** Copies the ignored files that `.worktreeinclude` lists into a worktree, and names them. It replaces nothing. */
export async function copyIncluded(
  root: string,
  directory: string,
  environment: Environment,
): Promise<string[]> {
  const source = new Disk(root);
  const patterns = readPatterns(source);
  if (patterns.length === 0) return [];

  const copied = [];
  for (const name of await ignoredMatches({ directory: root, environment }, patterns)) {
    const stat = source.stat(name);
    if (!stat || stat === 'forbidden' || !new Disk(directory).isFree(name)) continue;
    const [from, to] = [onDisk(root, name), onDisk(directory, name)];
    const link = stat.isSymbolicLink() ? fs.readlinkSync(from, 'buffer') : undefined;
    if (link ? !pointsInside(name, decodeName(link)) : !stat.isFile()) continue;
    await fs.promises.mkdir(onDisk(directory, parentOf(name)), { recursive: true });
    if (link) await fs.promises.symlink(link, to);
    else await fs.promises.copyFile(from, to, fs.constants.COPYFILE_EXCL | fs.constants.COPYFILE_FICLONE);
    copied.push(name);
  }
  return copied;
}

function readPatterns(disk: Disk): string[] {
  const stat = disk.stat(listName);
  if (!stat) return [];
  const bytes = stat !== 'forbidden' && stat.isFile() && disk.read(listName, stat);
  const text = Buffer.isBuffer(bytes) ? decodeText(bytes) : undefined;
  if (text === undefined || /[\0\ufffd]/.test(text)) {
    throw new DevamError(
      'bad-input',
      msg`${path.join(disk.directory, listName)} cannot be read. Make it a UTF-8 text file with one pattern on each line.`,
    );
  }
  return text
    .split(/[\r\n\u001a]/)
    .map((line) => (/\\ \s*$/.test(line) ? `${line.trim()} ` : line.trim()))
    .filter((line) => line && !line.startsWith('#'));
}

async function ignoredMatches(repo: GitContext, patterns: string[]): Promise<string[]> {
  const folder = await fs.promises.mkdtemp(path.join(os.tmpdir(), 'devam-include-'));
  try {
    const file = path.join(folder, 'patterns');
    await fs.promises.writeFile(file, `${patterns.join('\n')}\n`);
    const matches = await gitList(repo, [
      'ls-files',
      '-z',
      '--others',
      '--ignored',
      `--exclude-from=${file}`,
    ]);
    // The leading "./" keeps a name that starts with a colon from being read as a pathspec.
    const input = joinRecords(matches.map((name) => `./${name}`));
    return (await gitList(repo, ['check-ignore', '-z', '--no-index', '--stdin'], { input })).map((name) =>
      name.slice(2),
    );
  } catch (error) {
    const noneIgnored = error instanceof GitError && error.status === 1;
    if (noneIgnored) return [];
    throw error;
  } finally {
    await fs.promises.rm(folder, { recursive: true, force: true });
  }
}

function pointsInside(name: string, target: string): boolean {
  return !path.isAbsolute(target) && staysInside(path.posix.join(parentOf(name), target));
}
