import fs from 'node:fs';
import path from 'node:path';
import readline from 'node:readline';
import * as z from 'zod';
import { DevamError, messageOf } from '../model/errors';
import { FileVersion, GitPosition } from '../model/file-change';
import { makePrivateDirectory } from '../platform/paths';
import { replaceFile } from '../platform/write-file';
import { sameVersion, type Difference } from './file-changes';
import { GitHistory } from './git-history';

/** A file as a checkpoint saw it, with what is needed to tell later that it has not changed. */
const CheckpointEntry = FileVersion.extend({
  modified: z.number(),
  changed: z.number(),
  inode: z.number(),
  /** It was too new for its times to show a further change, so it is read again next time. */
  fresh: z.boolean(),
  /** Git has stopped listing it. It is still followed, or it would look deleted. */
  ignored: z.boolean(),
  /** Git did not track it, so its copy is kept apart and not for long. */
  temporary: z.boolean().optional(),
});
export type CheckpointEntry = z.infer<typeof CheckpointEntry>;

const Header = z.object({
  format: z.literal(1),
  folder: z.string(),
  takenAt: z.number(),
  position: GitPosition,
  /** One for each repository: the directory's own, and those nested in it. */
  histories: z.array(GitHistory),
  count: z.number(),
});

/** A directory at one moment. Checkpoints share the entries that did not change between them. */
export interface Checkpoint extends Omit<z.infer<typeof Header>, 'format' | 'count'> {
  files: ReadonlyMap<string, CheckpointEntry>;
}

const Line = z.array(z.tuple([z.string(), CheckpointEntry]));
const entriesInLine = 500;

/** Replaces `file` atomically. It is written and read a line at a time, to keep the keeper small. */
export async function writeCheckpoint({ files, ...rest }: Checkpoint, file: string): Promise<void> {
  function* lines() {
    yield `${JSON.stringify({ format: 1, ...rest, count: files.size })}\n`;
    const line = [];
    for (const pair of files)
      if (line.push(pair) === entriesInLine) yield `${JSON.stringify(line.splice(0))}\n`;
    yield `${JSON.stringify(line)}\n`;
  }
  makePrivateDirectory(path.dirname(file));
  await replaceFile(file, (draft) => fs.promises.writeFile(draft, lines(), { mode: 0o600 }));
}

export async function readCheckpoint(file: string): Promise<Checkpoint> {
  const input = fs.createReadStream(file);
  try {
    let header: z.infer<typeof Header> | undefined;
    const files = new Map<string, CheckpointEntry>();
    for await (const line of readline.createInterface({ input })) {
      if (header) for (const [name, entry] of Line.parse(JSON.parse(line))) files.set(name, entry);
      else header = Header.parse(JSON.parse(line));
    }
    if (header?.count !== files.size) throw new Error('it is incomplete');
    const { folder, takenAt, position, histories } = header;
    return { folder, takenAt, position, histories, files };
  } catch (error) {
    const because =
      error instanceof z.ZodError || error instanceof SyntaxError ? 'it is damaged' : messageOf(error);
    throw new DevamError('not-found', `The checkpoint ${file} cannot be read: ${because}.`, { cause: error });
  } finally {
    input.destroy();
  }
}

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

/** A skipped file has no hash, so it is compared by size and time. */
function isUnchanged(old: CheckpointEntry, now: CheckpointEntry | undefined): boolean {
  if (!now || (old.hash && now.hash)) return sameVersion(old, now);
  return old.mode === now.mode && old.size === now.size && old.modified === now.modified;
}

function versionOf({ mode, size, hash, skipped }: CheckpointEntry): FileVersion {
  return hash ? { mode, size, hash } : { mode, size, skipped };
}
