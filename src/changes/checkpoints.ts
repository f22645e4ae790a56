import path from 'node:path';
import { hasCode } from '../model/errors';
import type { FileChange, FileVersion } from '../model/file-change';
import { readCheckpoint, writeCheckpoint, type Checkpoint, type Entry } from './checkpoint';
import { hashOf, type Contents } from './contents';
import { describeAll, sameVersion, type Difference } from './describe';
import type { Place } from './git';
import { broughtByGit, type Brought } from './history';
import { Hold } from './hold';
import { realDirectory } from './locate';
import { scan } from './scan';

export type { Checkpoint };

/** The cache is rewritten once this share of the files has had to be read, as writing it costs about as much. */
const staleShare = 1 / 100;

/** Sees what changes in one directory. It only reads there: git lists the names, and the bytes go to `contents`. */
export class Checkpoints {
  private readonly hold: Hold;
  private latest: Checkpoint | undefined;
  private readSinceCached = 0;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly place: Place & { contents: Contents }) {
    this.hold = new Hold(place.contents.directory);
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
    if (differences.length === 0) return [];
    const brought = await this.brought(before, after);
    const own = differences.flatMap((difference): Difference[] => {
      const byGit = brought.get(difference.path);
      if (!byGit) return [difference];
      return isOnly(byGit, difference) ? [] : [{ ...difference, marks: ['git'] }];
    });
    const files = await describeAll(
      own.map((difference) => this.stored(difference)),
      this.place.contents,
    );

    // A file that an edit to .gitignore uncovers was there all along.
    if (!differences.some((file) => path.posix.basename(file.path) === '.gitignore' && file.before))
      return files;
    return files.filter((file) => file.before ?? !wasThere(after.files.get(file.path), before));
  }

  /** What the checkpoint needs is kept from sweeps until the folder that holds `file` is removed. */
  async save(checkpoint: Checkpoint, file: string): Promise<void> {
    await writeCheckpoint(checkpoint, file);
    this.hold.tieTo(path.resolve(path.dirname(file)));
  }

  async load(file: string): Promise<Checkpoint> {
    const checkpoint = await readCheckpoint(file);
    this.hold.add([...checkpoint.files.values()].flatMap(({ hash }) => hash ?? []));
    this.latest ??= checkpoint;
    return checkpoint;
  }

  /** Lets sweeps free what only these checkpoints needed. The end of the process does the same. */
  close(): void {
    this.hold.release();
    this.latest = undefined;
  }

  private async takeNow(): Promise<Checkpoint> {
    const directory = await realDirectory(this.place.directory);
    const cache = path.join(this.place.contents.directory, 'caches', hashOf(Buffer.from(directory)));
    const previous = this.latest?.files ?? (await this.cached(cache));
    const { checkpoint, read } = await scan({ ...this.place, directory, hold: this.hold }, previous);
    this.latest = checkpoint;
    this.readSinceCached += read + Math.abs(previous.size - checkpoint.files.size);
    if (this.readSinceCached > checkpoint.files.size * staleShare) {
      await writeCheckpoint(checkpoint, cache);
      this.readSinceCached = 0;
    }
    return checkpoint;
  }

  /** What an earlier keeper knew of this directory, as far as its contents are still there. */
  private async cached(cache: string): Promise<Checkpoint['files']> {
    try {
      const entries = [...(await readCheckpoint(cache)).files];
      this.hold.add(entries.flatMap(([, { hash }]) => hash ?? []));
      return new Map(
        entries.filter(([, { hash, ignored }]) => !ignored && hash && this.place.contents.has(hash)),
      );
    } catch (error) {
      if (hasCode(error, 'not-found')) return new Map();
      throw error;
    }
  }

  private async brought(before: Checkpoint, after: Checkpoint): Promise<Map<string, Brought>> {
    const brought = new Map<string, Brought>();
    for (const history of after.histories) {
      const place = { ...this.place, directory: path.resolve(this.place.directory, history.prefix) };
      const earlier = before.histories.find(({ prefix }) => prefix === history.prefix);
      for (const [name, how] of await broughtByGit(place, earlier, history)) brought.set(name, how);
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

function differencesBetween(before: Checkpoint, after: Checkpoint): Difference[] {
  const differences: Difference[] = [];
  const compare = (path: string, old: Entry | undefined, fresh: Entry | undefined) => {
    if (old === fresh || (old ?? fresh)?.ignored) return;
    if (sameVersion(old, fresh) && (old?.hash !== undefined || old?.modified === fresh?.modified)) return;
    differences.push({ path, before: old && versionOf(old), after: fresh && versionOf(fresh), marks: [] });
  };
  for (const [path, old] of before.files) compare(path, old, after.files.get(path));
  for (const [path, fresh] of after.files) if (!before.files.has(path)) compare(path, undefined, fresh);
  return differences;
}

function versionOf({ mode, size, hash, skipped }: Entry): FileVersion {
  return hash ? { mode, size, hash } : { mode, size, skipped };
}

function isOnly({ exact }: Brought, { before, after }: Difference): boolean {
  return !!exact && exact.from === before?.hash && exact.to === after?.hash;
}

/** A file's clock may lag the process's by one tick of the kernel's, which is 10 ms at most. */
const lagMs = 10;

function wasThere(entry: Entry | undefined, at: Checkpoint): boolean {
  return !!entry && entry.changed < at.takenAt - lagMs;
}
