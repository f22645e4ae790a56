import fs from 'node:fs';
import path from 'node:path';
import { msg } from '../i18n/phrase';
import { DevamError, hasCode, messageOf } from '../model/errors';
import type { FileVersion } from '../model/file-change';
import type { RewritePlan } from '../model/revert';
import { renameSync } from '../platform/write-file';
import { placesOf } from './added-directories';
import { bytesOf, hashOf, type Contents } from './contents';
import { Disk } from './disk';
import { splitRenames, type Difference } from './file-changes';
import { decodeName, encodeName, foldersAbove, onDisk, parentOf, staysInside } from './file-names';
import type { GitContext } from './git';
import { GitIndex, inverseUpdate } from './git-index';
import { realDirectory } from './locate';
import { inverseOf, replay, type Conflict } from './replay';

export interface RewriteOptions extends GitContext {
  contents: Contents;
  /** The other directories whose files may be rewritten. */
  addDirs?: string[];
  /** Awaited after each file. */
  progress?: (done: number, total: number) => void | Promise<void>;
}

/** What is to be done in one directory. */
interface Part {
  plan: RewritePlan;
  index: GitIndex | undefined;
  options: RewriteOptions;
}

/** Updates the indexes and rewrites the files. When it throws a `DevamError`, all are as they were. */
export async function executePlans([first, ...rest]: Part[]): Promise<void> {
  if (!first) return;
  const { plan, index, options } = first;
  const files = splitRenames(plan.files);
  await index?.update(plan.index);
  try {
    await rewrite(files, options);
    await executePlans(rest).catch(async (error: unknown) => {
      await rewrite(files.map(inverseOf), options);
      throw error;
    });
  } catch (error) {
    await index?.update(plan.index.map(inverseUpdate));
    throw error;
  }
}

/** Finishes a plan that was cut off, keeping edits made since. Resolves to the paths that it had to skip. */
export async function resumePlan({ files, index }: RewritePlan, request: RewriteOptions): Promise<string[]> {
  const skipped = [];
  for (const { directory, prefix, own } of placesOf(
    [...files, ...index],
    request.directory,
    request.addDirs,
  )) {
    const names = await resumeIn({ files: own(files), index: own(index) }, { ...request, directory });
    skipped.push(...names.map((name) => prefix + name));
  }
  return skipped;
}

async function resumeIn(plan: RewritePlan, request: RewriteOptions): Promise<string[]> {
  const { contents } = request;
  const place = { ...request, directory: await realDirectory(request.directory) };
  const disk = new Disk(place.directory);
  const planned = splitRenames(plan.files);
  for (const { path: name } of planned)
    if (staysInside(name) && disk.stat(draftOf(name))) fs.rmSync(onDisk(place.directory, draftOf(name)));

  const read = (name: string) => disk.save(name, contents);
  const { differences, clashes } = await replay(planned, { read, contents, neighbours: 'merge' });
  const blocked = new Set([...clashes, ...obstacles(place.directory, differences)].map((file) => file.path));
  const index = await GitIndex.read(place);
  await index?.update(await index.stillPossible(plan.index));
  await rewrite(
    differences.filter((file) => !blocked.has(file.path)),
    place,
  );
  removeEmptyFolders(place.directory, planned);
  return [...blocked];
}

/** The new files that cannot be written, because something else is at their path or at a parent folder's. */
export function obstacles(directory: string, differences: Difference[]): Conflict[] {
  const disk = new Disk(directory);
  const leaving = new Set(differences.filter(({ after }) => !after).map((file) => file.path));
  const leavingInAnyCase = new Set([...leaving].map((name) => name.toLowerCase()));
  const coming = new Set(
    differences.filter(({ before, after }) => after && !before).map((file) => file.path),
  );
  const isFolder = (name: string) => {
    const stat = disk.stat(name);
    return stat !== 'forbidden' && stat?.isDirectory();
  };
  const clears = (name: string): boolean => {
    if (!isFolder(name))
      return (
        leaving.has(name) ||
        !disk.stat(name) ||
        (leavingInAnyCase.has(name.toLowerCase()) && !disk.isSpeltSo(name))
      );
    return fs
      .readdirSync(onDisk(directory, name), 'buffer')
      .every((child) => clears(`${name}/${decodeName(child)}`));
  };

  return [...coming].flatMap((name) => {
    const blocker = foldersAbove(name).find(
      (folder) => coming.has(folder) || !(isFolder(folder) || clears(folder)),
    );
    if (blocker) return [{ path: name, because: msg`cannot be written, as ${blocker} is not a folder` }];
    return clears(name)
      ? []
      : [{ path: name, because: msg`is now a folder with other files, or a special file` }];
  });
}

/** Takes each file from `before` to `after`, all or nothing. Both sides must be in `contents` already. */
async function rewrite(
  differences: Difference[],
  { directory, contents, progress }: RewriteOptions,
): Promise<void> {
  const made: Difference[] = [];
  try {
    // Deletions go first: a file may be making way for a folder, or for its own name in another letter case.
    for (const file of differences.toSorted((a, b) => Number(!!a.after) - Number(!!b.after))) {
      const bytes = await bytesOf(file.after, contents);
      confirmUnchanged(directory, file);
      put(directory, file.path, file.after?.mode, bytes);
      made.push(file);
      await progress?.(made.length, differences.length);
    }
  } catch (error) {
    for (const { path: name, before } of made.reverse())
      put(directory, name, before?.mode, await bytesOf(before, contents));
    if (error instanceof DevamError) throw error;
    throw new DevamError(
      'refused',
      msg`No file in ${directory} was changed, because one cannot be written: ${messageOf(error)}`,
      { cause: error },
    );
  }
  removeEmptyFolders(directory, differences);
}

/** A save that landed after the file was read is not in `contents`, so it must not be overwritten. */
function confirmUnchanged(directory: string, { path: name, before }: Difference): void {
  const disk = new Disk(directory);
  const stat = disk.stat(name);
  const bytes = stat && stat !== 'forbidden' && !stat.isDirectory() ? disk.read(name, stat) : undefined;
  const unchanged = Buffer.isBuffer(bytes)
    ? hashOf(bytes) === before?.hash
    : !before && (!!stat || disk.isFree(name));
  if (!unchanged)
    throw new DevamError(
      'conflict',
      msg`${name} was changed at this very moment. No file was changed; try again.`,
    );
}

function put(directory: string, name: string, mode: FileVersion['mode'] | undefined, bytes: Buffer): void {
  const file = onDisk(directory, name);
  if (!mode) {
    fs.unlinkSync(file);
    return;
  }
  fs.mkdirSync(onDisk(directory, parentOf(name)), { recursive: true });
  const old = fs.lstatSync(file, { throwIfNoEntry: false });
  const draft = onDisk(directory, draftOf(name));
  try {
    if (mode === 'symlink') {
      fs.symlinkSync(bytes, draft);
    } else {
      fs.writeFileSync(draft, bytes, {
        flag: 'wx',
        mode: old?.isFile() ? 0o600 : mode === 'executable' ? 0o777 : 0o666,
      });
      if (old?.isFile()) fs.chmodSync(draft, permissions(old.mode & 0o777, mode));
    }
    if (old?.isDirectory()) removeEmptyTree(directory, name);
    renameSync(draft, file);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

/** The temporary file for `name`. Its name is fixed, so that `resumePlan` can remove one that a kill left behind. */
function draftOf(name: string): string {
  return path.posix.join(parentOf(name), `.devam-${hashOf(encodeName(name))}`);
}

/** A private file stays private: only the right to execute follows the version. */
function permissions(old: number, mode: 'file' | 'executable'): number {
  if (!!(old & 0o100) === (mode === 'executable')) return old;
  return mode === 'executable' ? old | ((old & 0o444) >> 2) : old & 0o666;
}

function removeEmptyTree(directory: string, name: string): void {
  for (const child of fs.readdirSync(onDisk(directory, name), { encoding: 'buffer', withFileTypes: true })) {
    if (child.isDirectory()) removeEmptyTree(directory, `${name}/${decodeName(child.name)}`);
  }
  fs.rmdirSync(onDisk(directory, name));
}

/** Removes the folders that deletions have emptied, deepest first. */
function removeEmptyFolders(directory: string, differences: Difference[]): void {
  const disk = new Disk(directory);
  const deleted = differences.filter(({ path: name, after }) => !after && staysInside(name));
  const folders = new Set(deleted.flatMap((file) => foldersAbove(file.path)));
  for (const folder of [...folders].sort().reverse()) {
    try {
      if (disk.stat(folder)) fs.rmdirSync(onDisk(directory, folder));
    } catch (error) {
      if (!hasCode(error, 'ENOTEMPTY', 'EEXIST', 'ENOTDIR', 'EBUSY', 'EACCES', 'EPERM')) throw error;
    }
  }
}
