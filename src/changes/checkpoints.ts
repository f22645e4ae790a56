import path from 'node:path';
import { hasCode } from '../model/errors';
import type { FileChange, FileVersion } from '../model/file-change';
import { readCheckpoint, writeCheckpoint, type Checkpoint } from './checkpoint';
import { hashOf, type Contents } from './contents';
import { describeAll, type Difference } from './describe';
import { differencesBetween } from './differences';
import type { Place } from './git';
import { broughtByGit, type Brought } from './history';
import { Hold } from './hold';
import { realDirectory } from './locate';
import { Lookout } from './lookout';
import { scan } from './scan';

export type { Checkpoint };

/** The cache is rewritten once this share of the files has had to be read, as writing it costs about as much. */
const staleShare = 1 / 100;

/** Sees what changes in one directory. It only reads there: git lists the names, and the bytes go to `contents`. */
export class Checkpoints {
  private readonly hold: Hold;
  private readonly lookout: Lookout;
  private latest: Checkpoint | undefined;
  private readSinceCached = 0;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly place: Place & { contents: Contents }) {
    this.hold = new Hold(place.contents.directory);
    this.lookout = new Lookout(place);
  }

  /** Calls that overlap are served in order. */
  take(): Promise<Checkpoint> {
    const taken = this.queue.then(() => this.takeNow());
    // Its caller hears of a failure. The next checkpoint only waits for it.
    this.queue = taken.catch(() => undefined);
    return taken;
  }

  /** What changed, apart from what git alone brought in. Both sides of each change are in `contents`. */
  async between(before: Checkpoint, after: Checkpoint): Promise<FileChange[]> {
    const differences = differencesBetween(before, after);
    const brought = await this.brought(before, after, differences);
    const own = differences.flatMap((difference): Difference[] => {
      const byGit = brought.get(difference.path);
      if (!byGit) return [difference];
      return isOnly(byGit, difference) ? [] : [{ ...difference, marks: ['git'] }];
    });
    const stored = own.map((difference) => this.stored(difference));
    return describeAll(stored, this.place.contents);
  }

  /** What the checkpoint needs is kept from sweeps until the folder that holds `file` is removed. */
  async save(checkpoint: Checkpoint, file: string): Promise<void> {
    await writeCheckpoint(checkpoint, file);
    this.hold.tieTo(path.resolve(path.dirname(file)));
  }

  async load(file: string): Promise<Checkpoint> {
    const checkpoint = await readCheckpoint(file);
    this.hold.add(hashesIn(checkpoint.files));
    this.latest ??= checkpoint;
    return checkpoint;
  }

  /** Lets sweeps free what only these checkpoints needed. The end of the process does the same. */
  close(): void {
    this.hold.release();
    this.lookout.close();
    this.latest = undefined;
  }

  private async takeNow(): Promise<Checkpoint> {
    const directory = await realDirectory(this.place.directory);
    const cache = path.join(this.place.contents.directory, 'caches', hashOf(Buffer.from(directory)));
    const previous = this.latest?.files ?? (await this.cached(cache));
    const { checkpoint, read } = await scan(
      { ...this.place, directory, hold: this.hold, lookout: this.lookout },
      previous,
    );
    this.latest = checkpoint;
    this.readSinceCached += read;
    if (this.readSinceCached > checkpoint.files.size * staleShare) {
      await writeCheckpoint(checkpoint, cache);
      this.readSinceCached = 0;
    }
    return checkpoint;
  }

  /** What an earlier keeper knew of this directory, as far as its contents are still there. */
  private async cached(cache: string): Promise<Checkpoint['files']> {
    try {
      const files = new Map((await readCheckpoint(cache)).files);
      this.hold.add(hashesIn(files));
      const stored = await this.place.contents.hashes();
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
  ): Promise<Map<string, Brought>> {
    const brought = new Map<string, Brought>();
    for (const history of after.histories) {
      const inside = differences.filter((file) => file.path.startsWith(history.prefix));
      if (inside.length === 0) continue;
      const place = { ...this.place, directory: path.resolve(this.place.directory, history.prefix) };
      const earlier = before.histories.find(({ prefix }) => prefix === history.prefix);
      const known = await broughtByGit(place, earlier, history);
      for (const [name, how] of known ?? inside.map((file) => [file.path, {}] as const))
        brought.set(name, how);
    }
    return brought;
  }

  /** A side whose copy was removed from under us is shown as unreadable, and the rest of the diff stands. */
  private stored(difference: Difference): Difference {
    const [before, after] = [difference.before, difference.after].map((side): FileVersion | undefined =>
      side?.hash && !this.place.contents.has(side.hash)
        ? { mode: side.mode, size: side.size, skipped: 'unreadable' }
        : side,
    );
    return { ...difference, before, after };
  }
}

function hashesIn(files: Checkpoint['files']): string[] {
  return [...files.values()].flatMap(({ hash }) => hash ?? []);
}

function isOnly({ exact }: Brought, { before, after }: Difference): boolean {
  return !!exact && exact.from === before?.hash && exact.to === after?.hash;
}
