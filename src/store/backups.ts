import fs from 'node:fs';
import { writeDurably } from './durable-file';
import type { JournalEnd } from './journal';
import { damaged, fileAt, filesIn, type Folders, type Position } from './place';

/** Backups kept of one generation. With the journals between them, any one of them restores everything. */
const kept = 3;

/** Adds a snapshot to the backups, and drops what that makes needless. Earlier generations stay. */
export function backUpSnapshot(backups: string, position: Position, bytes: Uint8Array): string {
  const backup = fileAt(backups, 'backup', position);
  writeDurably(backup, bytes);
  const snapshots = filesIn(backups, 'backup', position.generation);
  const oldest = snapshots.at(-kept)?.sequence ?? 0;
  for (const { file, sequence } of [...snapshots, ...filesIn(backups, 'journal', position.generation)]) {
    if (sequence < oldest) fs.rmSync(file, { force: true });
  }
  return backup;
}

/** Copies the journals that were sealed at or before `position`, unless they are there already. */
export function backUpSealedJournals({ directory, backups }: Folders, position: Position): void {
  for (const journal of filesIn(directory, 'journal', position.generation)) {
    const copy = fileAt(backups, 'journal', journal);
    if (journal.sequence < position.sequence && sizeOf(copy) !== journal.size) {
      writeDurably(copy, fs.readFileSync(journal.file));
    }
  }
}

/** A journal that lost whole lines, or a store put back from an old copy, looks sound. Only its backups can tell. */
export function checkAgainstBackups({ directory, backups }: Folders, now: Position, end: JournalEnd): void {
  const later = (['backup', 'journal'] as const).some((sort) =>
    filesIn(backups, sort, now.generation).some(({ sequence }) => sequence > now.sequence),
  );
  if (later || sizeOf(fileAt(backups, 'journal', end.start)) > end.length) {
    throw damaged(fileAt(directory, 'journal', end.start), 'lacks changes that its backup has');
  }
}

export function hasBackup(backups: string, position: Position): boolean {
  return fs.existsSync(fileAt(backups, 'backup', position));
}

function sizeOf(file: string): number {
  return fs.existsSync(file) ? fs.statSync(file).size : 0;
}
