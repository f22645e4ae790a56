import fs from 'node:fs';
import path from 'node:path';
import { DevamError, hasCode, messageOf } from '../model/errors';
import type { FileVersion } from '../model/file-change';
import { newId } from '../platform/ids';
import { bytesOf, hashOf, type Contents } from './contents';
import type { Difference } from './describe';
import { Disk } from './disk';
import { decodeName, foldersAbove, onDisk, parentOf } from './names';
import type { Conflict } from './replay';

/** The files that cannot be written, because something that is staying stands where they or their folders go. */
export function obstacles(directory: string, differences: Difference[]): Conflict[] {
  const disk = new Disk(directory);
  const leaving = new Set(differences.filter(({ after }) => !after).map((file) => file.path));
  const coming = new Set(
    differences.filter(({ before, after }) => after && !before).map((file) => file.path),
  );
  const isFolder = (name: string) => {
    const stat = disk.stat(name);
    return stat !== 'forbidden' && stat?.isDirectory();
  };
  const clears = (name: string): boolean => {
    if (!isFolder(name)) return leaving.has(name) || !disk.stat(name);
    return fs
      .readdirSync(onDisk(directory, name), 'buffer')
      .every((child) => clears(`${name}/${decodeName(child)}`));
  };

  return [...coming].flatMap((name) => {
    const blocker = foldersAbove(name).find(
      (folder) => coming.has(folder) || !(isFolder(folder) || clears(folder)),
    );
    if (blocker) return [{ path: name, because: `cannot be written, as ${blocker} is not a folder` }];
    return clears(name)
      ? []
      : [{ path: name, because: 'is now a folder with other files, or a special file' }];
  });
}

/** Takes each file from `before` to `after`, all or nothing. Both sides must be in `contents` already. */
export async function rewrite(
  directory: string,
  differences: Difference[],
  contents: Contents,
): Promise<void> {
  const made: Difference[] = [];
  try {
    // Deletions go first: a file may be making way for a folder.
    for (const file of differences.toSorted((a, b) => Number(!!a.after) - Number(!!b.after))) {
      const bytes = await bytesOf(file.after, contents);
      confirmUnchanged(directory, file);
      put(directory, file.path, file.after?.mode, bytes);
      made.push(file);
    }
  } catch (error) {
    for (const { path: name, before } of made.reverse())
      put(directory, name, before?.mode, await bytesOf(before, contents));
    if (error instanceof DevamError) throw error;
    throw new DevamError(
      'refused',
      `No file in ${directory} was changed, because one cannot be written: ${messageOf(error)}`,
      { cause: error },
    );
  }
  for (const file of differences) if (!file.after) removeEmptyFolders(directory, file.path);
}

export function inverseOf({ path: name, renamedFrom, before, after }: Difference): Difference {
  return {
    path: renamedFrom ?? name,
    renamedFrom: renamedFrom && name,
    before: after,
    after: before,
    marks: [],
  };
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
      `${name} was changed at this very moment. No file was changed; try again.`,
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
  const draft = onDisk(directory, path.posix.join(parentOf(name), `.devam-${newId()}`));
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
    fs.renameSync(draft, file);
  } finally {
    fs.rmSync(draft, { force: true });
  }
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

function removeEmptyFolders(directory: string, name: string): void {
  const disk = new Disk(directory);
  try {
    for (const folder of foldersAbove(name)) if (disk.stat(folder)) fs.rmdirSync(onDisk(directory, folder));
  } catch (error) {
    if (!hasCode(error, 'ENOTEMPTY', 'EEXIST', 'ENOTDIR', 'EBUSY', 'EACCES', 'EPERM')) throw error;
  }
}
