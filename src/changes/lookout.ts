import fs from 'node:fs';
import path from 'node:path';
import { hasCode } from '../model/errors';
import { makePrivateDirectory } from '../platform/home';
import { newId } from '../platform/ids';
import type { Checkpoint, Entry } from './checkpoint';
import type { Contents } from './contents';
import { Disk } from './disk';
import { git, gitPath, type Place } from './git';
import { inSlices } from './in-slices';
import { sparedObjects } from './listing';
import { splitRecords } from './names';

/** With fewer files, looking at each is quicker than starting git. */
const worthAsking = 2000;

/** Git is to compare all that it knows of a file, whatever the person's settings say. */
const strictly = ['core.trustctime=true', 'core.checkStat=default', 'core.ignoreStat=false'].flatMap(
  (setting) => ['-c', setting],
);

/**
 * Finds the files that may have changed. Git compares sizes and times several times faster than Node can, so in a
 * large repository it watches the files that match a private copy of the index, and only the rest are looked at here.
 */
export class Lookout {
  private readonly index: string;
  /** Entries that were true of their files at a moment when those matched the copy. */
  private watched = new Set<Entry>();
  private variables = {};

  constructor(private readonly place: Place & { contents: Contents }) {
    this.index = path.join(place.contents.indexes, newId());
  }

  async changedSince(previous: Checkpoint['files']): Promise<string[]> {
    const renewing = previous.size >= worthAsking && this.watched.size < previous.size / 2;
    const clean = await this.cleanEntries(previous, renewing);
    const disk = new Disk(this.place.directory);
    const changed: string[] = [];
    await inSlices(previous, ([name, entry]) => {
      if (!renewing && clean.has(entry)) return;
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

  private async cleanEntries(previous: Checkpoint['files'], renewing: boolean): Promise<Set<Entry>> {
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
      // Git takes a missing index for an empty one, and a sweep removes the copy.
      return fs.existsSync(this.index) ? clean : new Set();
    } catch (error) {
      if (hasCode(error, 'git', 'ENOENT')) return new Set();
      throw error;
    }
  }

  private async copyIndex(previous: Checkpoint['files']): Promise<Set<Entry>> {
    const theirs = await gitPath(this.place, 'index');
    makePrivateDirectory(path.dirname(this.index));
    // The copy is given today's time, so that git finds no entry too recent to trust and runs no filter on it.
    await fs.promises.writeFile(this.index, fs.createReadStream(theirs), { mode: 0o600 });
    this.variables = {
      ...(await sparedObjects(this.place, this.place.contents.scratch)),
      GIT_INDEX_FILE: this.index,
    };

    const compared = new Set<Entry>();
    for (const record of await this.ask('ls-files', '-v')) {
      // Any other letter is a file that git has been told not to look at.
      const entry = record.startsWith('H ') && previous.get(record.slice(2));
      if (entry) compared.add(entry);
    }
    return compared;
  }

  private async ask(...args: string[]): Promise<Iterable<string>> {
    return splitRecords(await git(this.place, [...strictly, ...args, '-z'], { variables: this.variables }));
  }
}

function matches(entry: Entry, stat: fs.Stats): boolean {
  return (
    entry.changed === stat.ctimeMs &&
    entry.modified === stat.mtimeMs &&
    entry.size === stat.size &&
    entry.inode === stat.ino
  );
}
