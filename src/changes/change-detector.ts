import fs from 'node:fs';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { hasCode } from '../model/errors';
import { newId } from '../platform/ids';
import { makePrivateDirectory } from '../platform/paths';
import type { Checkpoint, CheckpointEntry } from './checkpoint';
import type { Contents } from './contents';
import { Disk } from './disk';
import { splitRecords } from './file-names';
import { git, gitPath, type GitContext } from './git';
import { privateObjectVariables } from './listing';

/** With fewer files, looking at each is quicker than starting git. */
const fewestFilesForGit = 2000;

/** Git is to compare all that it knows of a file, whatever the person's settings say. */
const strictStatConfig = ['core.trustctime=true', 'core.checkStat=default', 'core.ignoreStat=false'].flatMap(
  (setting) => ['-c', setting],
);

/**
 * Finds the files that may have changed. Git compares sizes and times several times faster than Node can, so in a
 * large repository it watches the files that match a private copy of the index, and only the rest are looked at here.
 */
export class ChangeDetector {
  private readonly index: string;
  /** Entries whose files matched the copy of the index when the entry was last checked. */
  private watched = new Set<CheckpointEntry>();
  private variables = {};

  constructor(private readonly context: GitContext & { contents: Contents }) {
    this.index = path.join(context.contents.indexes, newId());
  }

  async changedSince(previous: Checkpoint['files']): Promise<string[]> {
    const renewing = previous.size >= fewestFilesForGit && this.watched.size < previous.size / 2;
    const clean = await this.cleanEntries(previous, renewing);
    const disk = new Disk(this.context.directory);
    const changed: string[] = [];
    const unwatched: [string, CheckpointEntry][] = [];
    previous.forEach((entry, name) => (renewing || !clean.has(entry)) && unwatched.push([name, entry]));
    await inSlices(unwatched, ([name, entry]) => {
      const stat = entry.fresh ? undefined : disk.stat(name);
      if (typeof stat === 'object' && matches(entry, stat)) return;
      changed.push(name);
      clean.delete(entry);
    });
    this.watched = clean;
    return changed;
  }

  close(): void {
    this.watched = new Set();
    fs.rmSync(this.index, { force: true });
  }

  private async cleanEntries(
    previous: Checkpoint['files'],
    renewing: boolean,
  ): Promise<Set<CheckpointEntry>> {
    let clean = this.watched;
    this.watched = new Set();
    try {
      if (renewing) clean = await this.copyIndex(previous);
      if (clean.size === 0) return clean;
      for (const name of await this.ask(
        'diff-files',
        '--name-only',
        '--relative',
        '--ignore-submodules=all',
      )) {
        const entry = previous.get(name);
        if (entry) clean.delete(entry);
      }
      // A sweep may have removed the copy, and git treats a missing index as an empty one.
      return fs.existsSync(this.index) ? clean : new Set();
    } catch (error) {
      if (hasCode(error, 'git', 'ENOENT')) return new Set();
      throw error;
    }
  }

  private async copyIndex(previous: Checkpoint['files']): Promise<Set<CheckpointEntry>> {
    const theirs = await gitPath(this.context, 'index');
    makePrivateDirectory(path.dirname(this.index));
    // The copy is given today's time, so that git finds no entry too recent to trust and runs no filter on it.
    await fs.promises.writeFile(this.index, fs.createReadStream(theirs), { mode: 0o600 });
    this.variables = {
      ...(await privateObjectVariables(this.context, this.context.contents.scratch)),
      GIT_INDEX_FILE: this.index,
    };

    const compared = new Set<CheckpointEntry>();
    for (const record of await this.ask('ls-files', '-v')) {
      // Any other letter is a file that git has been told not to look at.
      const entry = record.startsWith('H ') && previous.get(record.slice(2));
      if (entry) compared.add(entry);
    }
    return compared;
  }

  private async ask(...args: string[]): Promise<Iterable<string>> {
    return splitRecords(
      await git(this.context, [...strictStatConfig, ...args, '-z'], { variables: this.variables }),
    );
  }
}

function matches(entry: CheckpointEntry, stat: fs.Stats): boolean {
  return (
    entry.changed === stat.ctimeMs &&
    entry.modified === stat.mtimeMs &&
    entry.size === stat.size &&
    entry.inode === stat.ino
  );
}

/** Too short to delay a keystroke. */
const sliceMs = 4;

/** Visits files synchronously, which is several times faster, while letting the process do other things. */
export async function inSlices<T>(items: Iterable<T>, visit: (item: T) => void): Promise<void> {
  let due = performance.now() + sliceMs;
  for (const item of items) {
    visit(item);
    if (performance.now() < due) continue;
    await setImmediate();
    due = performance.now() + sliceMs;
  }
}
