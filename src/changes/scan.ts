import fs from 'node:fs';
import path from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { limits } from '../model/limits';
import type { Checkpoint, Entry } from './checkpoint';
import { hashOf, type Contents } from './contents';
import { Disk, modeOf } from './disk';
import type { Place } from './git';
import { historyOf, type History } from './history';
import type { Hold } from './hold';
import { isHomeOrRoot, listPlainFolder, listRepository, tooLarge } from './listing';
import { checkoutOf } from './locate';

/** The coarsest clock of a file system in use. Within one tick, a second write leaves the same times. */
const tickMs = 2000;

/** Files are handled synchronously, which is several times faster, in slices too short to delay a keystroke. */
const sliceMs = 8;

interface Scanning extends Place {
  contents: Contents;
  hold: Hold;
}

/** Takes a checkpoint, reading only the files that differ from `previous`. `read` says how many did. */
export async function scan(
  scanning: Scanning,
  previous: Checkpoint['files'],
): Promise<{ checkpoint: Checkpoint; read: number }> {
  const { directory, contents, hold } = scanning;
  const takenAt = Date.now();
  const disk = new Disk(directory);
  const { names, histories } = await list(scanning, disk, previous);
  const files = new Map<string, Entry>();
  let read = 0;

  const look = (name: string, ignored: boolean) => {
    const [stat, known] = [disk.stat(name), previous.get(name)];
    if (stat === 'forbidden') return known;
    const mode = stat && modeOf(stat);
    if (!mode) return undefined;
    if (known && !known.fresh && matches(known, stat))
      return !known.ignored === !ignored ? known : { ...known, ignored };

    const bytes = disk.read(name, stat);
    if (!bytes) return undefined;
    const seen = {
      modified: stat.mtimeMs,
      changed: stat.ctimeMs,
      inode: stat.ino,
      fresh: stat.ctimeMs > takenAt - tickMs,
      ignored,
    };
    if (typeof bytes === 'string') return { mode, size: stat.size, skipped: bytes, ...seen, fresh: true };
    const hash = hashOf(bytes);
    if (hash !== known?.hash) {
      hold.add([hash]);
      contents.put(hash, bytes);
    }
    read++;
    return { mode, size: bytes.length, hash, ...seen };
  };

  let due = performance.now() + sliceMs;
  for (const name of new Set([...names, ...previous.keys()])) {
    const entry = look(name, !names.has(name));
    if (entry) files.set(name, entry);
    if (performance.now() > due) due = await breathe().then(() => performance.now() + sliceMs);
  }
  const { branch, head } = histories.find(({ prefix }) => prefix === '') ?? {};
  const position = { ...(branch && { branch }), ...(head && { head }) };
  return { checkpoint: { folder: directory, takenAt, position, histories, files }, read };
}

function matches(entry: Entry, stat: fs.Stats): boolean {
  return (
    entry.changed === stat.ctimeMs &&
    entry.modified === stat.mtimeMs &&
    entry.size === stat.size &&
    entry.inode === stat.ino
  );
}

async function list(
  { directory, environment, contents }: Scanning,
  disk: Disk,
  previous: Checkpoint['files'],
) {
  const scratch = path.join(contents.directory, 'git');
  const names = new Set<string>();
  const histories: History[] = [];
  const prefixes = new Set(['']);
  for (const prefix of prefixes) {
    const place = { directory: path.resolve(directory, prefix), environment };
    const inRepository = await checkoutOf(place);
    if (!inRepository && isHomeOrRoot(place))
      throw tooLarge(directory, 'it is a home folder or a whole disk');
    if (inRepository) histories.push(await historyOf(place, prefix));
    for (const listed of await (inRepository ? listRepository : listPlainFolder)(place, scratch)) {
      const name = prefix + listed.replace(/\/$/, '');
      if (!previous.has(name) && disk.stat(`${name}/.git`)) prefixes.add(`${name}/`);
      else names.add(name);
    }
    if (names.size > limits.fileCount) throw tooLarge(directory);
  }
  return { names, histories };
}
