import fs from 'node:fs';
import { hasCode } from '../model/errors';
import type { FileVersion } from '../model/file-change';
import { limits } from '../model/limits';
import { saveVersion, type Contents } from './contents';
import { decodeName, foldersAbove, onDisk, parentOf } from './file-names';

/** Reads a directory's files without following symbolic links. It caches folders, so make a new one after writing. */
export class Disk {
  private readonly folders = new Map([['', true]]);
  private readonly listings = new Map<string, Set<string>>();

  constructor(readonly directory: string) {}

  /** What is at `name` itself, if anything. `forbidden` means that a folder above it cannot be entered. */
  stat(name: string): fs.Stats | 'forbidden' | undefined {
    if (!this.isFolder(parentOf(name))) return undefined;
    try {
      return fs.lstatSync(onDisk(this.directory, name), noThrow);
    } catch (error) {
      if (hasCode(error, 'ENOTDIR', 'ELOOP', 'ENAMETOOLONG')) return undefined;
      if (hasCode(error, 'EACCES', 'EPERM')) return 'forbidden';
      throw error;
    }
  }

  /** A file's bytes or a link's target, or why they are skipped. Undefined if it was removed after `stat`. */
  read(name: string, stat: fs.Stats): Buffer | FileVersion['skipped'] {
    if (stat.size > limits.fileBytes) return 'too-large';
    const file = onDisk(this.directory, name);
    let descriptor;
    try {
      if (stat.isSymbolicLink()) return fs.readlinkSync(file, 'buffer');
      // It may have become a pipe or a link since it was looked at.
      descriptor = fs.openSync(
        file,
        fs.constants.O_RDONLY | fs.constants.O_NONBLOCK | fs.constants.O_NOFOLLOW,
      );
      const now = fs.fstatSync(descriptor);
      if (!now.isFile()) return undefined;
      return now.size > limits.fileBytes ? 'too-large' : fs.readFileSync(descriptor);
    } catch (error) {
      return hasCode(error, 'ENOENT', 'ENOTDIR') ? undefined : 'unreadable';
    } finally {
      if (descriptor !== undefined) fs.closeSync(descriptor);
    }
  }

  /** The file as it is now, with its bytes saved. */
  async save(name: string, contents: Contents): Promise<FileVersion | undefined> {
    const stat = this.stat(name);
    if (stat === 'forbidden') return { mode: 'file', size: 0, skipped: 'unreadable' };
    const mode = stat && this.isSpeltSo(name) ? modeOf(stat) : undefined;
    const bytes = stat && mode && this.read(name, stat);
    if (!bytes) return undefined;
    return typeof bytes === 'string'
      ? { mode, size: stat.size, skipped: bytes }
      : saveVersion(mode, bytes, contents);
  }

  /** Whether a file that `stat` found has this very name. On macOS and Windows it may be in another letter case. */
  isSpeltSo(name: string): boolean {
    const folder = parentOf(name);
    const names = this.listings.get(folder) ?? this.list(folder);
    this.listings.set(folder, names);
    return names.has(name.slice(name.lastIndexOf('/') + 1).normalize());
  }

  /** Whether a file can be made at `name` without replacing anything, or passing through a link. */
  isFree(name: string): boolean {
    return (
      !this.stat(name) && foldersAbove(name).every((folder) => this.isFolder(folder) || !this.stat(folder))
    );
  }

  private list(folder: string): Set<string> {
    const names = fs.readdirSync(onDisk(this.directory, folder), 'buffer');
    return new Set(names.map((name) => decodeName(name).normalize()));
  }

  private isFolder(name: string): boolean {
    let known = this.folders.get(name);
    if (known === undefined) {
      const stat = this.stat(name);
      known = stat === 'forbidden' || !!stat?.isDirectory();
      this.folders.set(name, known);
    }
    return known;
  }
}

const noThrow = { throwIfNoEntry: false } as const;

/** Folders, pipes, sockets and devices have no mode: a diff does not hold them. */
export function modeOf(stat: fs.Stats): FileVersion['mode'] | undefined {
  if (stat.isFile()) return stat.mode & 0o100 ? 'executable' : 'file';
  return stat.isSymbolicLink() ? 'symlink' : undefined;
}
