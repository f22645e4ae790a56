import type { FileVersion } from '../model/file-change';
import { bytesOf, saveVersion, type Contents } from './contents';
import { Disk } from './disk';
import { git, gitList, gitText, type Place } from './git';
import { gitEntry, gitModes, type GitEntry } from './git-entry';
import { isBinary } from './line-diff';
import { foldersAbove, joinRecords } from './names';

/** A path's new place in the index: nothing, one entry, or a conflict's base, ours and theirs. */
export interface IndexUpdate {
  path: string;
  stages: [GitEntry | undefined] | [undefined, ...(GitEntry | undefined)[]];
}

/** The person's index, seen from one directory. Only staging and applying, which they ask for, use it. */
export class GitIndex {
  private readonly disk: Disk;

  private constructor(
    private readonly place: Place,
    readonly entries: ReadonlyMap<string, GitEntry>,
    /** Each conflict's base, ours and theirs. */
    readonly unmerged: ReadonlyMap<string, (GitEntry | undefined)[]>,
  ) {
    this.disk = new Disk(place.directory);
  }

  static async read(place: Place): Promise<GitIndex> {
    const entries = new Map<string, GitEntry>();
    const unmerged = new Map<string, (GitEntry | undefined)[]>();
    for (const record of await gitList(place, ['ls-files', '-z', '--stage'])) {
      const tab = record.indexOf('\t');
      const [mode, blob, stage] = record.slice(0, tab).split(' ');
      const entry = gitEntry(mode, blob);
      const name = record.slice(tab + 1);
      if (stage !== '0') {
        const sides = unmerged.get(name) ?? [undefined, undefined, undefined];
        unmerged.set(name, sides.with(Number(stage) - 1, entry));
      } else if (entry) entries.set(name, entry);
    }
    return new GitIndex(place, entries, unmerged);
  }

  /** The submodule or nested repository that a path belongs to instead. */
  nestedAround(name: string): string | undefined {
    return foldersAbove(name).find((folder) => this.disk.stat(`${folder}/.git`));
  }

  bytesOf({ blob }: GitEntry): Promise<Buffer> {
    return git(this.place, ['cat-file', 'blob', blob]);
  }

  /** What is staged for a path, copied to `contents`. */
  async save(name: string, contents: Contents): Promise<FileVersion | undefined> {
    const entry = this.entries.get(name);
    return entry && saveVersion(entry.mode, await this.bytesOf(entry), contents);
  }

  /** The update that gives a path back the place that it had when the index was read. */
  asRead(path: string): IndexUpdate {
    const sides = this.unmerged.get(path);
    return { path, stages: sides ? [undefined, ...sides] : [this.entries.get(path)] };
  }

  /** Stores a working file as `git add` would: through its filters, and with its line endings converted. */
  async clean(name: string, version: FileVersion, contents: Contents): Promise<GitEntry> {
    const input = await bytesOf(version, contents);
    const known = this.entries.get(name);
    const staged = known && input.includes('\r\n') ? await this.bytesOf(known) : undefined;
    // Git leaves line endings alone in a file that was committed with CRLF.
    const asItIs = version.mode === 'symlink' || (staged?.includes('\r\n') && !isBinary(staged));
    return this.store(version.mode, input, asItIs ? undefined : name);
  }

  async store(mode: GitEntry['mode'], input: Buffer, filteredAs?: string): Promise<GitEntry> {
    const filters = filteredAs === undefined ? '--no-filters' : `--path=${filteredAs}`;
    return { mode, blob: await gitText(this.place, ['hash-object', '-w', '--stdin', filters], { input }) };
  }

  /** Makes all the updates at once, or none. */
  async update(updates: IndexUpdate[]): Promise<void> {
    if (updates.length === 0) return;
    const prefix = await gitText(this.place, ['rev-parse', '--show-prefix']);
    const noBlob = (await gitText(this.place, ['hash-object', '--stdin'])).replace(/./g, '0');
    const records = updates.flatMap(({ path, stages }) => [
      `0 ${noBlob}\t${prefix}${path}`,
      ...stages.flatMap((entry, stage) =>
        entry ? `${gitModes[entry.mode]} ${entry.blob} ${stage}\t${prefix}${path}` : [],
      ),
    ]);
    await git(this.place, ['update-index', '-z', '--index-info'], { input: joinRecords(records) });
  }
}
