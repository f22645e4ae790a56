import fs from 'node:fs';
import { messageOf } from '../model/errors';
import type { JournalEnd } from './journal';
import { decodeEntries, type Entry } from './journal-entry';
import { damaged, fileAt, filesIn, tooNew } from './place';
import type { Image } from './snapshot';

/**
 * Brings a snapshot's image up to date from the journals beside it, or as far as the seal at `until`.
 * Anything amiss is an error, apart from a torn end of the last journal.
 */
export function replay(image: Image, directory: string, until = Infinity): JournalEnd {
  const all = filesIn(directory, 'journal');
  const stray = all.find(({ generation, size }) => generation > image.generation && size > 0);
  if (stray) throw damaged(stray.file, 'belongs to a later snapshot than the one beside it');

  const journals = all.filter(({ generation, sequence }) => {
    return generation === image.generation && sequence >= image.sequence && sequence < until;
  });
  let end: JournalEnd | undefined;
  for (const { file, size, ...start } of journals) {
    // An empty journal that later commits have passed by is what a failed seal leaves.
    if (size === 0 && start.sequence < image.sequence) continue;
    if (start.sequence !== image.sequence) {
      throw damaged(file, `does not follow on from change ${image.sequence}`);
    }
    const { entries, length, rest } = decodeEntries(read(file));
    for (const entry of entries) {
      if (entry.format > image.format) throw tooNew(file);
      if (entry.sequence !== image.sequence + 1) throw damaged(file, `lacks change ${image.sequence + 1}`);
      advance(image, entry);
    }
    if (rest === 'damaged') throw damaged(file, `is unreadable from byte ${length}`);
    end = { start, length, torn: rest === 'torn' };
  }
  if (!end) throw damaged(fileAt(directory, 'journal', image), 'is missing');
  return end;
}

export function advance(image: Image, { changes, sequence, at }: Entry): void {
  image.tables.apply(changes);
  image.sequence = sequence;
  image.savedAt = at;
}

function read(file: string): Buffer {
  try {
    return fs.readFileSync(file);
  } catch (error) {
    throw damaged(file, `cannot be read (${messageOf(error)})`, error);
  }
}
