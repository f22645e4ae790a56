import type { FileVersion } from '../model/file-change';
import type { Checkpoint, Entry } from './checkpoint';
import { sameVersion, type Difference } from './describe';

/** A file's clock may lag the process's by one tick of the kernel's, which is 10 ms at most. */
export const clockLagMs = 10;

/** The paths at which two checkpoints differ, apart from files that only became ignored, or ceased to be. */
export function differencesBetween(before: Checkpoint, after: Checkpoint): Difference[] {
  const differences: Difference[] = [];
  const departed = new Set<number>();
  for (const [path, old] of before.files) {
    const now = after.files.get(path);
    if (old === now || (old.ignored && (now?.ignored ?? true)) || isUnchanged(old, now)) continue;
    differences.push({ path, before: versionOf(old), after: now && versionOf(now), marks: [] });
    departed.add(old.inode);
  }

  const rulesChanged = differences.some(({ path }) => /(^|\/)\.gitignore$/.test(path));
  for (const [path, now] of after.files) {
    if (before.files.has(path) || now.ignored) continue;
    // The files of a folder that was moved keep their times too.
    const wasThere = rulesChanged && now.changed < before.takenAt - clockLagMs && !departed.has(now.inode);
    if (!wasThere) differences.push({ path, after: versionOf(now), marks: [] });
  }
  return differences;
}

/** Of a file that was skipped, only its size and its time can tell. */
function isUnchanged(old: Entry, now: Entry | undefined): boolean {
  if (!now || (old.hash && now.hash)) return sameVersion(old, now);
  return old.mode === now.mode && old.size === now.size && old.modified === now.modified;
}

function versionOf({ mode, size, hash, skipped }: Entry): FileVersion {
  return hash ? { mode, size, hash } : { mode, size, skipped };
}
