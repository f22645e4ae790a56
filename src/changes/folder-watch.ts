import fs from 'node:fs';
import path from 'node:path';
import { Disk } from './disk';
import { parentOf } from './file-names';

/** The system has few watches, and editors want them too. Deeper folders are left to the times on their files. */
const mostFolders = 1000;
/** A log that is written without pause must not grow the keeper. */
const mostTimes = 16;
/** An event that comes later than this after its file's time shows that the disk keeps another clock. */
const deliveryMs = 5000;

/**
 * Notes when each file is written. A checkpoint shows only a file's last time, and no time at all for a deletion.
 * It may miss events, so it only ever adds to what checkpoints show.
 */
export class FolderWatch {
  /** Whether anything has happened since this was last cleared. */
  dirty = false;
  private readonly watchers = new Map<string, fs.FSWatcher>();
  private readonly times = new Map<string, number[]>();

  constructor(
    private readonly directory: string,
    private readonly onWrite: (name: string) => void,
  ) {}

  /** Watches the folders of these files, the shallowest first. */
  follow(files: Iterable<string>): void {
    const folders = new Set(['']);
    for (const name of files)
      for (let folder = parentOf(name); !folders.has(folder); folder = parentOf(folder)) folders.add(folder);
    // Windows will not rename a folder with a watch below it, and can watch a whole tree with one.
    const recursive = process.platform === 'win32';
    for (const folder of recursive ? [''] : [...folders].sort((a, b) => depthOf(a) - depthOf(b))) {
      if (this.watchers.size >= mostFolders) return;
      if (!this.watchers.has(folder)) this.watch(folder, recursive);
    }
  }

  timesOf(name: string): number[] {
    return this.times.get(name.normalize()) ?? [];
  }

  /** Drops what happened before `time`. */
  forget(time: number): void {
    for (const [name, times] of this.times) {
      const later = times.filter((at) => at >= time);
      if (later.length > 0) this.times.set(name, later);
      else this.times.delete(name);
    }
  }

  close(): void {
    for (const folder of this.watchers.keys()) this.unwatch(folder);
  }

  private watch(folder: string, recursive: boolean): void {
    try {
      const watcher = fs.watch(path.join(this.directory, folder), { persistent: false, recursive });
      watcher.on('error', () => this.unwatch(folder));
      watcher.on('change', (event, child) => {
        if (typeof child === 'string') this.hear(event, path.posix.join(folder, ...child.split(path.sep)));
      });
      this.watchers.set(folder, watcher);
    } catch {
      // The folder has gone, or the system has no watch left.
    }
  }

  private unwatch(folder: string): void {
    this.watchers.get(folder)?.close();
    this.watchers.delete(folder);
  }

  private hear(event: string, name: string): void {
    if (/^\.git(\/|$)/.test(name)) return;
    // A watch stays with a folder that is moved, and would report its files under their old names.
    if (event === 'rename' && this.watchers.has(name))
      for (const folder of this.watchers.keys())
        if (`${folder}/`.startsWith(`${name}/`)) this.unwatch(folder);

    const now = Date.now();
    const changed = changedAt(new Disk(this.directory), name);
    // Some file systems keep whole seconds only.
    const trusted = changed <= now && changed > now - deliveryMs && changed % 1000 !== 0;
    const times = new Set([...this.timesOf(name), trusted ? Math.floor(changed) : now]);
    this.times.set(name.normalize(), [...times].toSpliced(1, Math.max(0, times.size - mostTimes)));
    this.dirty = true;
    this.onWrite(name);
  }
}

/** When a file last changed. Of one that has gone, when the nearest folder that is left did. */
export function changedAt(disk: Disk, name: string): number {
  if (name === '') return fs.statSync(disk.directory, { throwIfNoEntry: false })?.ctimeMs ?? 0;
  const stat = disk.stat(name);
  return typeof stat === 'object' ? stat.ctimeMs : changedAt(disk, parentOf(name));
}

const depthOf = (folder: string) => (folder ? folder.split('/').length : 0);
