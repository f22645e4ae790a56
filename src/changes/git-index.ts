import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { msg } from '../i18n/phrase';
import { DevamError, hasCode } from '../model/errors';
import type { FileVersion } from '../model/file-change';
import type { IndexEntries, IndexUpdate } from '../model/revert';
import { realPath } from '../platform/paths';
import { renameSync } from '../platform/write-file';
import { bytesOf, saveVersion, type Contents } from './contents';
import { Disk } from './disk';
import { foldersAbove, joinRecords } from './file-names';
import { git, gitEntry, gitList, gitModes, gitText, rawDiff, type GitContext, type GitEntry } from './git';
import { isBinary } from './line-diff';
import { commitOf, foldersOf, type Folders } from './locate';

/** A snapshot of git's index for one directory, and the only code that writes to it. */
export class GitIndex {
  private readonly disk: Disk;

  private constructor(
    private readonly place: GitContext,
    private readonly folders: Folders,
    private readonly entries: ReadonlyMap<string, IndexEntries>,
  ) {
    this.disk = new Disk(place.directory);
  }

  /** Undefined outside a git repository. */
  static async read(place: GitContext): Promise<GitIndex | undefined> {
    const folders = await foldersOf(place);
    if (!folders) return undefined;
    const entries = new Map<string, IndexEntries>();
    for (const record of await gitList(place, ['ls-files', '-z', '--stage'])) {
      const tab = record.indexOf('\t');
      const [mode, blob, stage] = record.slice(0, tab).split(' ');
      const entry = gitEntry(mode, blob);
      const name = record.slice(tab + 1);
      if (entry) entries.set(name, [...(entries.get(name) ?? []), { stage: Number(stage), ...entry }]);
    }
    return new GitIndex(place, folders, entries);
  }

  entry(name: string): GitEntry | undefined {
    return this.entries.get(name)?.find(({ stage }) => stage === 0);
  }

  isUnmerged(name: string): boolean {
    return this.entries.has(name) && !this.entry(name);
  }

  /** The paths that a commit would change, each with what HEAD has there. */
  async staged(): Promise<Map<string, GitEntry | undefined>> {
    const against = (tree: string) =>
      rawDiff(this.place, ['diff-index', '--cached', '--ita-invisible-in-index', tree]);
    const files = await against('HEAD').catch(async (error: unknown) => {
      if (await commitOf(this.place, 'HEAD')) throw error;
      return against(await gitText(this.place, ['hash-object', '-t', 'tree', '--stdin']));
    });
    return new Map(files.map(({ name, from }) => [name, from]));
  }

  /** The submodule or nested repository that a path belongs to instead. */
  nestedAround(name: string): string | undefined {
    return foldersAbove(name).find((folder) => this.disk.stat(`${folder}/.git`));
  }

  /** An entry's bytes, copied to `contents`. */
  async save(entry: GitEntry | undefined, contents: Contents): Promise<FileVersion | undefined> {
    return entry && saveVersion(entry.mode, await this.bytesOf(entry), contents);
  }

  /** Stores a working file as `git add` would: through its filters, and with its line endings converted. */
  async clean(name: string, version: FileVersion, contents: Contents): Promise<GitEntry> {
    const input = await bytesOf(version, contents);
    const known = this.entry(name);
    const staged = known && input.includes('\r\n') ? await this.bytesOf(known) : undefined;
    // Git leaves line endings alone in a file that was committed with CRLF.
    const asItIs = version.mode === 'symlink' || (staged?.includes('\r\n') && !isBinary(staged));
    return this.hashObject(version.mode, input, asItIs ? '--no-filters' : `--path=${name}`);
  }

  /** Stores bytes that are in git's own form already. */
  async store(version: FileVersion | undefined, contents: Contents): Promise<GitEntry | undefined> {
    return version && this.hashObject(version.mode, await bytesOf(version, contents), '--no-filters');
  }

  /** The update that gives a path these entries, by stage: `[entry]`, or `[undefined, base, ours, theirs]`. */
  updateTo(name: string, stages: (GitEntry | undefined)[]): IndexUpdate {
    const to = stages.flatMap((entry, stage) => (entry ? { stage, mode: entry.mode, blob: entry.blob } : []));
    return { path: name, from: this.entries.get(name) ?? [], to };
  }

  /** The recorded updates that still apply: the path's entries are unchanged, and git has not pruned the blobs. */
  async stillPossible(updates: IndexUpdate[]): Promise<IndexUpdate[]> {
    const due = updates.filter(({ path, from }) => isDeepStrictEqual(this.entries.get(path) ?? [], from));
    if (due.length === 0) return [];
    const input = due.flatMap(({ to }) => to.map(({ blob }) => `${blob}\n`)).join('');
    const present = new Set(
      (await gitText(this.place, ['cat-file', '--batch-check=%(objectname)'], { input })).split('\n'),
    );
    return due.filter(({ to }) => to.every(({ blob }) => present.has(blob)));
  }

  /**
   * Makes the updates and adds the `whole` files as they are on disk: all of it or none, even when it is killed.
   * Git works on a copy of the index, which then replaces it under git's own lock.
   */
  async update(updates: IndexUpdate[], whole: string[] = []): Promise<void> {
    if (updates.length + whole.length === 0) return;
    const { place, folders } = this;
    const index = place.index ?? path.join(folders.own, 'index');
    const folder = path.relative(folders.checkout, realPath(place.directory)).replaceAll(path.sep, '/');
    const prefix = folder && `${folder}/`;
    const records = updates.flatMap(({ path: name, from, to }) => [
      // An id of zeros takes all of a path's entries out.
      ...from.slice(0, 1).map(({ blob }) => `0 ${blob.replace(/./g, '0')}\t${prefix}${name}`),
      ...to.map(({ stage, mode, blob }) => `${gitModes[mode]} ${blob} ${stage}\t${prefix}${name}`),
    ]);

    const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'devam-index-'));
    const draft = path.join(scratch, 'index');
    const edit = (args: string[], lines: string[]) =>
      git(place, ['update-index', '-z', ...args], {
        input: joinRecords(lines),
        variables: { GIT_INDEX_FILE: draft },
      });
    try {
      // A shell prompt's `git status` may refresh the index meanwhile, and then the copy is made again.
      for (let tries = 0; tries < 3; tries++) {
        const original = readIfThere(index);
        fs.rmSync(draft, { force: true });
        if (original) copyIndex(index, draft);
        if (records.length > 0) await edit(['--index-info'], records);
        if (whole.length > 0) await edit(['--add', '--remove', '--replace', '--stdin'], whole);
        if (replaceIndex(index, original, draft)) return;
      }
      throw new DevamError(
        'git',
        msg`Git's index is in use, or ${index}.lock was left behind. Nothing was changed.`,
      );
    } finally {
      fs.rmSync(scratch, { recursive: true, force: true });
    }
  }

  private bytesOf({ blob }: GitEntry): Promise<Buffer> {
    return git(this.place, ['cat-file', 'blob', blob]);
  }

  private async hashObject(mode: GitEntry['mode'], input: Buffer, filters: string): Promise<GitEntry> {
    return { mode, blob: await gitText(this.place, ['hash-object', '-w', '--stdin', filters], { input }) };
  }
}

export function inverseUpdate({ path: name, from, to }: IndexUpdate): IndexUpdate {
  return { path: name, from: to, to: from };
}

/** False when git holds the lock, or the index is no longer `original`. */
function replaceIndex(index: string, original: Buffer | undefined, draft: string): boolean {
  const lock = `${index}.lock`;
  try {
    copyIndex(draft, lock);
  } catch (error) {
    if (hasCode(error, 'EEXIST')) return false;
    throw error;
  }
  const unchanged = isDeepStrictEqual(readIfThere(index), original);
  if (unchanged) renameSync(lock, index);
  else fs.rmSync(lock);
  return unchanged;
}

/** Keeps the file's modification time, which git uses to tell which entries it must compare by content. */
function copyIndex(from: string, to: string): void {
  const { atime, mtimeMs } = fs.statSync(from);
  fs.copyFileSync(from, to, fs.constants.COPYFILE_EXCL);
  fs.utimesSync(to, atime, new Date(Math.floor(mtimeMs)));
}

function readIfThere(file: string): Buffer | undefined {
  return fs.existsSync(file) ? fs.readFileSync(file) : undefined;
}
