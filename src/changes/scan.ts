import fs from 'node:fs';
import { msg } from '../i18n/phrase';
import { limits } from '../model/limits';
import { makePrivateDirectory } from '../platform/paths';
import { inSlices, type ChangeDetector } from './change-detector';
import type { Checkpoint, CheckpointEntry } from './checkpoint';
import { hashOf, type Contents } from './contents';
import type { Copies } from './copies';
import { Disk, modeOf } from './disk';
import { decodeName, onDisk, parentOf } from './file-names';
import type { GitContext } from './git';
import { listDirectory, tooLarge, type LastListing } from './listing';
import type { Repositories } from './repositories';

/** The coarsest clock of a file system in use. Within one tick, a second write leaves the same times. */
const tickMs = 2000;

/** What one checkpoint will copy of small files. Source code never comes near it; a folder of photographs does. */
const mostGibibytes = 2;

interface ScanContext extends GitContext {
  contents: Contents;
  copies: Copies;
  detector: ChangeDetector;
  repositories: Repositories;
}

/** Takes a checkpoint, reading only the files that may differ from `previous`. `read` counts the entries in which the cache is now out of date. */
export async function scan(
  scanning: ScanContext,
  previous: Checkpoint['files'],
  last?: LastListing,
): Promise<{ checkpoint: Checkpoint; read: number; listing: LastListing }> {
  const { directory, contents, copies, detector } = scanning;
  const takenAt = Date.now();
  const disk = new Disk(directory);
  const [listing, changed] = await Promise.all([
    listDirectory(scanning, contents, previous, last),
    detector.changedSince(previous),
  ]);
  const { added, untracked, histories, tracked } = listing;

  // A disk that ignores case still answers to a file's old name, and git goes on listing it.
  const spelled = spellingIn(disk);
  const unsure = new Set(changed);
  const listed = new Set<string>();
  for (const name of added) listed.add(spelled(name));
  const files = new Map(previous);
  const loose = new Set([...added, ...untracked, ...listing.folders]);
  for (const name of listing.doubtful) {
    const entry = previous.get(name);
    if (!entry) continue;
    const isListed = listing.has(name);
    if (!isListed || entry.temporary) loose.add(name);
    const ignored = !isListed && !listed.has(name);
    if (entry.ignored === ignored) continue;
    files.set(name, { ...entry, ignored });
    unsure.add(name);
  }
  for (const name of listed) if (!previous.has(name)) unsure.add(name);
  for (const name of unsure) {
    const now = spelled(name);
    if (now === name) continue;
    if (files.get(name)?.ignored === false) unsure.add(now);
    files.delete(name);
    unsure.delete(name);
    loose.add(name);
  }

  let read = 0;
  for (const name of untracked) {
    const entry = files.get(name);
    if (!entry || entry.temporary) continue;
    // Git has stopped tracking it, so it must leave the cache at once.
    files.delete(name);
    unsure.add(name);
    read = Infinity;
  }

  const skipped = await largeFilesToSkip(unsure, files, disk, contents);
  await inSlices(unsure, (name) => {
    const stat = disk.stat(name);
    if (stat === 'forbidden') return;
    const old = files.get(name);
    const mode = stat && modeOf(stat);
    const bytes = mode && (skipped.has(name) ? 'too-large' : disk.read(name, stat));
    if (!bytes) {
      if (files.delete(name) && !old?.temporary) read++;
      return;
    }

    const hash = typeof bytes === 'string' ? undefined : hashOf(bytes);
    const ignored = old?.ignored ?? false;
    const same = old && hash === old.hash;
    const temporary = same ? old.temporary : ignored || untracked.has(name);
    if (hash && !same && typeof bytes !== 'string') copies.put(hash, bytes, temporary ?? false);
    if (!temporary) read++;
    // Every entry has the same shape, which keeps 50,000 of them small and quick.
    files.set(name, {
      mode,
      size: typeof bytes === 'string' ? stat.size : bytes.length,
      hash,
      skipped: typeof bytes === 'string' ? bytes : undefined,
      modified: stat.mtimeMs,
      changed: stat.ctimeMs,
      inode: stat.ino,
      fresh: !hash || stat.ctimeMs > takenAt - tickMs,
      ignored,
      temporary,
    });
  });

  for (const name of unsure)
    if (!files.has(name) || files.get(name)?.temporary || !listing.has(name)) loose.add(name);
  for (const name of added) if (files.has(name) && !untracked.has(name)) loose.delete(name);

  const { branch, head } = histories.find(({ prefix }) => prefix === '') ?? {};
  const position = { ...(branch && { branch }), ...(head && { head }) };
  return {
    checkpoint: { folder: directory, takenAt, position, histories, files },
    read,
    listing: { tracked, loose },
  };
}

/** The large files that are not to be copied, because smaller ones use up the limit. Throws if the small files exceed their own limit. */
async function largeFilesToSkip(
  names: Set<string>,
  files: ReadonlyMap<string, CheckpointEntry>,
  disk: Disk,
  contents: Contents,
): Promise<Set<string>> {
  const large: { name: string; size: number }[] = [];
  let bytes = 0;
  await inSlices(names, (name) => {
    const stat = disk.stat(name);
    if (typeof stat !== 'object') return;
    if (stat.size > limits.textBytes) large.push({ name, size: stat.size });
    else bytes += stat.size;
    if (bytes > mostGibibytes * 2 ** 30)
      throw tooLarge(disk.directory, msg`Its files take more than ${mostGibibytes} GiB.`);
  });
  if (large.length === 0) return new Set();

  let room = limits.largeFilesBytes;
  for (const [name, { hash, size }] of files)
    if (hash && size > limits.textBytes && !names.has(name)) room -= size;
  const { bavail, bsize } = await fs.promises.statfs(makePrivateDirectory(contents.directory));
  // A copy is made twice when a diff needs it, and must leave the disk half of its free space even then.
  room = Math.min(room, (bavail * bsize) / 4);
  const bySize = large.sort((a, b) => a.size - b.size);
  return new Set(bySize.flatMap(({ name, size }) => ((room -= size) < 0 ? name : [])));
}

/** Gives a name in the letter case that the disk has it in. */
function spellingIn(disk: Disk): (name: string) => string {
  const folders = new Map<string, { spelled: string; children: Set<string> }>();
  const spell = (name: string): string => {
    if (name === '') return name;
    const parent = parentOf(name);
    let folder = folders.get(parent);
    if (!folder) folders.set(parent, (folder = { spelled: spell(parent), children: namesIn(disk, parent) }));
    let child = parent ? name.slice(parent.length + 1) : name;
    if (!folder.children.has(child) && typeof disk.stat(name) === 'object') {
      // Git on macOS gives names composed, however the disk has them.
      const folded = child.normalize().toLowerCase();
      const found = [...folder.children].find((each) => each.normalize().toLowerCase() === folded);
      child = found?.normalize() ?? child;
    }
    return folder.spelled ? `${folder.spelled}/${child}` : child;
  };
  return spell;
}

function namesIn(disk: Disk, folder: string): Set<string> {
  try {
    return new Set(fs.readdirSync(onDisk(disk.directory, folder), 'buffer').map(decodeName));
  } catch {
    // It has gone or cannot be listed, so its files keep the names that they are known by.
    return new Set();
  }
}
