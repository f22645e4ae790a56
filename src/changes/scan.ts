import type fs from 'node:fs';
import type { FileVersion } from '../model/file-change';
import { limits } from '../model/limits';
import type { Checkpoint, Entry } from './checkpoint';
import { hashOf, type Contents } from './contents';
import { Disk, modeOf } from './disk';
import type { Place } from './git';
import type { Hold } from './hold';
import { inSlices } from './in-slices';
import { listDirectory, tooLarge } from './listing';
import type { Lookout } from './lookout';

/** The coarsest clock of a file system in use. Within one tick, a second write leaves the same times. */
const tickMs = 2000;

/** What one checkpoint will copy. Source code never comes near it; a folder of photographs does. */
const mostGibibytes = 2;

interface Scanning extends Place {
  contents: Contents;
  hold: Hold;
  lookout: Lookout;
}

/** Takes a checkpoint, reading only the files that may differ from `previous`. `read` says how many did. */
export async function scan(
  scanning: Scanning,
  previous: Checkpoint['files'],
): Promise<{ checkpoint: Checkpoint; read: number }> {
  const { directory, contents, lookout } = scanning;
  const takenAt = Date.now();
  const disk = new Disk(directory);
  const [{ known, added, histories }, unsure] = await Promise.all([
    listDirectory(scanning, contents, previous),
    lookout.changedSince(previous),
  ]);

  const files = new Map(previous);
  for (const name of added) unsure.push(name);
  previous.forEach((entry, name) => {
    if (entry.ignored === known.has(entry)) files.set(name, { ...entry, ignored: !entry.ignored });
  });

  await refuseIfHeavy(unsure, disk);
  await inSlices(unsure, (name) => {
    const stat = disk.stat(name);
    if (stat === 'forbidden') return;
    const version = stat && versionOf(name, stat, disk, scanning, previous.get(name));
    if (!version) {
      files.delete(name);
      return;
    }
    const fresh = !version.hash || stat.ctimeMs > takenAt - tickMs;
    const { mode, size, hash, skipped } = version;
    const ignored = files.get(name)?.ignored ?? false;
    const [modified, changed, inode] = [stat.mtimeMs, stat.ctimeMs, stat.ino];
    files.set(name, {
      mode,
      size,
      hash,
      skipped,
      modified,
      changed,
      inode,
      fresh,
      ignored,
    });
  });

  const { branch, head } = histories.find(({ prefix }) => prefix === '') ?? {};
  const position = { ...(branch && { branch }), ...(head && { head }) };
  const read = unsure.filter((name) => files.has(name) || previous.has(name)).length;
  return { checkpoint: { folder: directory, takenAt, position, histories, files }, read };
}

async function refuseIfHeavy(names: string[], disk: Disk): Promise<void> {
  let bytes = 0;
  await inSlices(names, (name) => {
    const stat = disk.stat(name);
    if (typeof stat === 'object' && stat.size <= limits.fileBytes) bytes += stat.size;
    if (bytes > mostGibibytes * 2 ** 30)
      throw tooLarge(disk.directory, `its files take more than ${mostGibibytes} GiB`);
  });
}

function versionOf(
  name: string,
  stat: fs.Stats,
  disk: Disk,
  { contents, hold }: Scanning,
  known: Entry | undefined,
): FileVersion | undefined {
  const mode = modeOf(stat);
  const bytes = mode && disk.read(name, stat);
  if (!bytes) return undefined;
  if (typeof bytes === 'string') return { mode, size: stat.size, skipped: bytes };
  const hash = hashOf(bytes);
  if (hash !== known?.hash) {
    hold.add([hash]);
    contents.put(hash, bytes);
  }
  return { mode, size: bytes.length, hash };
}
