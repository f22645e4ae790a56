import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import { hasCode } from '../model/errors';
import type { FileChange, FileVersion } from '../model/file-change';
import { limits } from '../model/limits';
import { realPath } from '../platform/paths';
import { ChangeDetector } from './change-detector';
import {
  differencesBetween,
  readCheckpoint,
  writeCheckpoint,
  type Checkpoint,
  type CheckpointEntry,
} from './checkpoint';
import { hashOf, type Contents } from './contents';
import { Copies, lastsOneTurn } from './copies';
import { toFileChanges, type Difference } from './file-changes';
import type { GitContext } from './git';
import { changesByGit } from './git-history';
import type { LastListing } from './listing';
import { locate, realDirectory } from './locate';
import { Repositories } from './repositories';
import { scan } from './scan';

export type { Checkpoint };

/** The cache is rewritten once this share of the files has had to be read, as writing it costs about as much. */
const staleShare = 1 / 100;

/** Copying more untracked files than this would hold up every turn, so their copies stay until the session ends. */
const mostCopiedEachTurn = 5000;

/** Takes and compares checkpoints of one directory. It only reads there: git lists the names, and the bytes go to `contents`. */
export class Checkpoints {
  /** The real path. */
  readonly directory: string;
  private readonly detector: ChangeDetector;
  private readonly repositories = new Repositories();
  /** Of the added directories, and the other worktrees that the agent has moved to. */
  private readonly others = new Map<string, Checkpoints>();
  private latest: Checkpoint['files'] | undefined;
  private listing: LastListing | undefined;
  private readSinceCached = 0;

  constructor(
    readonly context: GitContext & { contents: Contents; addDirs?: string[] },
    private readonly copies = new Copies(context.contents),
    /** Shared with the other worktrees' checkpoints, so that copies are never dropped during a scan. */
    private readonly inOrder = pLimit(1),
  ) {
    this.directory = realPath(context.directory);
    this.detector = new ChangeDetector(context);
  }

  /** Of the task's further directories. */
  get added(): Checkpoints[] {
    return this.context.addDirs?.map((directory) => this.of(directory)) ?? [];
  }

  /** Calls that overlap are served in order. */
  take(): Promise<Checkpoint> {
    return this.inOrder(() => this.takeNow());
  }

  /** `byGit` is set where git alone explains the change. A file that git and someone else both changed is marked. */
  async differences(before: Checkpoint, after: Checkpoint): Promise<(Difference & { byGit: boolean })[]> {
    const differences = differencesBetween(before, after);
    const brought = await this.brought(before, after, differences);
    return differences.map((difference) => {
      const how = brought.get(difference.path);
      const byGit = !!how?.isAll;
      return { ...difference, byGit, marks: how && !byGit ? ['git'] : [] };
    });
  }

  /** Turns differences into a diff, and saves both sides of each in `contents`. */
  async describe(differences: Difference[]): Promise<FileChange[]> {
    const kept = [];
    for (const difference of differences) kept.push(await this.keep(difference));
    return toFileChanges(kept, this.context.contents);
  }

  async keep({ path: name, before, after, marks }: Difference): Promise<Difference> {
    const { copies } = this;
    return {
      path: name,
      before: before && (await copies.keep(before)),
      after: after && (await copies.keep(after)),
      marks,
    };
  }

  /** The checkpoints of the worktree that holds `folder`, if it is one of this repository's. */
  async ofWorktree(folder: string): Promise<Checkpoints | undefined> {
    if (realPath(folder) === this.directory) return this;
    const { environment } = this.context;
    const [here, there] = await Promise.all([
      locate(this.directory, environment),
      locate(folder, environment),
    ]);
    if (!here.repository || there.repository !== here.repository) return undefined;
    return there.checkout === here.checkout ? this : this.of(there.checkout);
  }

  of(directory: string): Checkpoints {
    if (directory === this.directory) return this;
    const other =
      this.others.get(directory) ??
      new Checkpoints({ ...this.context, directory }, this.copies, this.inOrder);
    this.others.set(directory, other);
    return other;
  }

  /** What the checkpoint needs is kept from sweeps until the folder that holds `file` is removed. */
  async save(checkpoint: Checkpoint, file: string): Promise<void> {
    await writeCheckpoint(checkpoint, file);
    this.copies.lease.tieTo(path.resolve(path.dirname(file)));
  }

  async load(file: string): Promise<Checkpoint> {
    const checkpoint = await readCheckpoint(file);
    this.copies.lease.add(hashesIn(checkpoint.files));
    this.of(checkpoint.folder).latest ??= checkpoint.files;
    return checkpoint;
  }

  /** Removes the copies of untracked files. No checkpoint that was taken so far may be compared afterwards. */
  dropTemporaryCopies(): Promise<void> {
    return this.inOrder(async () => {
      const all = [this, ...this.others.values()];
      const temporary = all.flatMap(({ latest }) => [...(latest?.values() ?? [])].filter(isCopiedEachTurn));
      if (temporary.length > mostCopiedEachTurn) return;
      for (const each of all)
        each.latest &&= new Map([...each.latest].filter(([, file]) => !isCopiedEachTurn(file)));
      await this.copies.endTurn();
    });
  }

  /** Lets sweeps free what only these checkpoints needed. The end of the process does the same. */
  releaseCopies(): void {
    this.copies.close();
  }

  close(): void {
    for (const each of [this, ...this.others.values()]) {
      each.detector.close();
      each.latest = each.listing = undefined;
    }
    this.releaseCopies();
  }

  private async takeNow(): Promise<Checkpoint> {
    const directory = await realDirectory(this.context.directory);
    const cache = path.join(this.context.contents.directory, 'caches', hashOf(Buffer.from(directory)));
    const previous = this.latest ?? (await this.cached(cache));
    const { checkpoint, read, listing } = await scan(
      {
        ...this.context,
        directory,
        copies: this.copies,
        detector: this.detector,
        repositories: this.repositories,
      },
      previous,
      this.listing,
    );
    this.latest = checkpoint.files;
    this.listing = listing;
    this.readSinceCached += read;
    if (this.readSinceCached > checkpoint.files.size * staleShare) {
      const files = new Map([...checkpoint.files].filter(([, { temporary }]) => !temporary));
      await writeCheckpoint({ ...checkpoint, files }, cache);
      this.readSinceCached = 0;
    }
    return checkpoint;
  }

  /** What an earlier keeper knew of this directory, as far as its contents are still there. */
  private async cached(cache: string): Promise<Checkpoint['files']> {
    try {
      const files = new Map((await readCheckpoint(cache)).files);
      this.copies.lease.add(hashesIn(files));
      const stored = await this.context.contents.hashes();
      for (const [name, { hash, ignored }] of files)
        if (ignored || !hash || !stored.has(hash)) files.delete(name);
      return files;
    } catch (error) {
      if (hasCode(error, 'not-found')) return new Map();
      throw error;
    }
  }

  private async brought(
    before: Checkpoint,
    after: Checkpoint,
    differences: Difference[],
  ): Promise<Map<string, { isAll: boolean }>> {
    const brought = new Map<string, { isAll: boolean }>();
    for (const history of after.histories) {
      const inside = differences.filter((file) => file.path.startsWith(history.prefix));
      const earlier = before.histories.find(({ prefix }) => prefix === history.prefix);
      if (inside.length === 0 || (isDeepStrictEqual(earlier, history) && !history.stashes?.length)) continue;
      const context = { ...this.context, directory: path.resolve(this.context.directory, history.prefix) };
      const files = [];
      for (const file of inside)
        files.push({
          path: file.path,
          from: await this.blobsOf(file.before),
          to: await this.blobsOf(file.after),
        });
      const known = await changesByGit(context, earlier, history, files);
      for (const { path: name, from, to } of files) {
        const how = known ? known.get(name) : {};
        if (how)
          brought.set(name, {
            isAll: !!how.exact && from.includes(how.exact.from) && to.includes(how.exact.to),
          });
      }
    }
    return brought;
  }

  /** The blobs that git may have written a file from. With `core.autocrlf` it has LF where the file has CRLF. */
  private async blobsOf(version: FileVersion | undefined): Promise<(string | undefined)[]> {
    const bytes =
      version?.hash && version.size <= limits.textBytes ? await this.copies.read(version.hash) : undefined;
    if (!bytes?.includes('\r\n')) return [version?.hash];
    return [version?.hash, hashOf(Buffer.from(bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1'))];
  }
}

const isCopiedEachTurn = ({ temporary, size }: CheckpointEntry) => temporary && lastsOneTurn(size);

function hashesIn(files: Checkpoint['files']): string[] {
  return [...files.values()].flatMap(({ hash }) => hash ?? []);
}
