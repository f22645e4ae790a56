import fs from 'node:fs';
import { messageOf } from '../model/errors';
import { backUpSnapshot } from './backups';
import { writeDurably } from './durable-file';
import { fileAt, filesIn, snapshotFile, type Place } from './place';
import { snapshotBytes, type Image } from './snapshot';

/**
 * Makes `image` the store, as the start of a new generation, and uses it up. The one rename of the snapshot
 * decides: killed before it, the old store stands; after it, the new.
 */
export function startGeneration({ directory, backups, log }: Place, image: Image): void {
  const old = filesIn(directory, 'journal');
  const known = [image, ...old, ...filesIn(backups, 'journal'), ...filesIn(backups, 'backup')];
  const start = { generation: Math.max(...known.map(({ generation }) => generation)) + 1, sequence: 0 };
  const bytes = snapshotBytes({ ...image, ...start });

  writeDurably(fileAt(directory, 'journal', start), '');
  writeDurably(snapshotFile(directory), bytes);
  for (const { file } of old) fs.rmSync(file, { force: true });
  try {
    backUpSnapshot(backups, start, bytes);
  } catch (error) {
    log.warn(`The store in ${directory} has no backup yet. ${messageOf(error)}`);
  }
}
