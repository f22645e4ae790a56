import fs from 'node:fs';
import path from 'node:path';
import { msg } from '../i18n/phrase';
import { messageOf } from '../model/errors';
import { makePrivateDirectory } from '../platform/paths';
import { syncDirectory, writeDurably } from '../platform/write-file';
import type { Journal, JournalEnd } from './journal';
import {
  damaged,
  fileAt,
  filesIn,
  snapshotFile,
  type Position,
  type StoreFolders,
  type StoreLocation,
} from './location';
import { dropIndexes } from './saved-index';
import { formatOfFile, snapshotBytes, type StoreImage } from './snapshot';

/** Backups kept of one generation. With the journals between them, any one of them restores everything. */
const kept = 3;
/** How long one can go back to the version before an upgrade. */
const upgradeKeptMs = 30 * 24 * 60 * 60 * 1000;

/** Adds a snapshot to the backups, and removes the oldest beyond `kept`, with their journals. Earlier generations stay. */
export function backUpSnapshot(
  backups: string,
  position: Position,
  bytes: Uint8Array | Iterable<Uint8Array>,
): string {
  const backup = fileAt(backups, 'backup', position);
  writeDurably(backup, bytes);
  const snapshots = filesIn(backups, 'backup', position.generation);
  const oldest = snapshots.at(-kept)?.sequence ?? 0;
  for (const { file, sequence } of [...snapshots, ...filesIn(backups, 'journal', position.generation)]) {
    if (sequence < oldest) fs.rmSync(file, { force: true });
  }
  for (const name of fs.readdirSync(backups)) {
    // Each draft has a name of its own, so none that a kill left would ever be written over.
    if (name.endsWith('.draft')) fs.rmSync(path.join(backups, name), { force: true });
  }
  return backup;
}

/**
 * Removes the backups from before an upgrade once they are a month old. After a task was deleted, it removes at once all
 * that may still hold it. What a recovery left behind always stays: it may hold what the recovery could not use.
 */
export function removeEarlierBackups(backups: string, now: StoreImage): void {
  const { lostTask } = now.tables;
  const snapshots = filesIn(backups, 'backup');
  const isKept = ({ file }: { file: string }) =>
    (formatOfFile(file) ?? Infinity) >= now.format ||
    (!lostTask && Date.now() - fs.statSync(file).mtimeMs < upgradeKeptMs);
  const latest = new Map(snapshots.map((backup) => [backup.generation, backup]));
  const spent = [...latest.values()].filter((backup) => !isKept(backup)).map(({ generation }) => generation);
  for (const { file, generation, sequence } of [...filesIn(backups, 'journal'), ...snapshots]) {
    const isSpent =
      generation === now.generation ? lostTask && sequence < now.sequence : spent.includes(generation);
    if (isSpent) fs.rmSync(file, { force: true });
  }
}

/** Copies a journal's bytes from `start` on into its backup, a little at a time, since a commit's sync waits for any other. */
export async function backUpJournal(backups: string, journal: Journal, start: number): Promise<number> {
  const file = fileAt(backups, 'journal', journal.end.start);
  const [size, end] = [sizeOf(file), journal.end.length];
  makePrivateDirectory(backups);
  const handle = await fs.promises.open(file, fs.constants.O_WRONLY | fs.constants.O_CREAT, 0o600);
  try {
    for (let at = Math.min(start, size); at < end;) {
      const piece = journal.read(at, Math.min(end - at, 1024 * 1024));
      at += (await handle.write(piece, 0, piece.length, at)).bytesWritten;
      await handle.datasync();
    }
  } finally {
    await handle.close();
  }
  if (size === 0) await syncDirectory(backups);
  return end;
}

/** Copies the journals that were sealed at or before `position`, unless they are there already. */
export function backUpSealedJournals({ directory, backups }: StoreFolders, position: Position): void {
  for (const journal of filesIn(directory, 'journal', position.generation)) {
    const copy = fileAt(backups, 'journal', journal);
    if (journal.sequence < position.sequence && sizeOf(copy) !== journal.size) {
      writeDurably(copy, fs.readFileSync(journal.file));
    }
  }
}

/** A journal that lost whole lines, or a store put back from an old copy, looks valid. Only a comparison with the backups shows the loss. */
export function checkAgainstBackups(
  { directory, backups }: StoreFolders,
  now: Position,
  end: JournalEnd,
): void {
  const later = (['backup', 'journal'] as const).some((sort) =>
    filesIn(backups, sort, now.generation).some(({ sequence }) => sequence > now.sequence),
  );
  if (later || sizeOf(fileAt(backups, 'journal', end.start)) > end.length) {
    throw damaged(msg`${fileAt(directory, 'journal', end.start)} lacks changes that its backup has.`);
  }
}

export function hasBackup(backups: string, position: Position): boolean {
  return fs.existsSync(fileAt(backups, 'backup', position));
}

function sizeOf(file: string): number {
  return fs.existsSync(file) ? fs.statSync(file).size : 0;
}

/**
 * Replaces the store with `image`, which this closes. The switch is the snapshot's rename, so a
 * process that is killed here leaves either the old store or the new one.
 */
export function startGeneration({ directory, backups, log }: StoreLocation, image: StoreImage): void {
  const old = filesIn(directory, 'journal');
  const known = [image, ...old, ...filesIn(backups, 'journal'), ...filesIn(backups, 'backup')];
  const start = { generation: Math.max(...known.map(({ generation }) => generation)) + 1, sequence: 0 };
  // They were saved before the changes that `image` has had since.
  dropIndexes(image.tables);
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
