import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { hasCode } from '../model/errors';
import { Id } from '../model/values';
import type { Home } from '../platform/paths';
import { ProcessIdentity, ProcessTree } from '../platform/processes';
import { Address } from '../platform/sockets';
import { replaceFileSync } from '../platform/write-file';

/** One keeper's private files. */
export function keeperFolder(home: Home, id: string) {
  const root = path.join(home.keepers, Id.parse(id));
  return {
    root,
    record: path.join(root, 'keeper.json'),
    spool: path.join(root, 'spool-1.jsonl'),
    log: path.join(root, 'keeper.log'),
    scratch: path.join(root, 'scratch'),
    /** The checkpoint that an open turn began with. */
    opening: (turnId: string) => path.join(root, `opening-${turnId}`),
  };
}
export type KeeperFolder = ReturnType<typeof keeperFolder>;

/** How to reach a keeper, and how to clear up after it. Later versions may add fields, but change none. */
const KeeperRecord = z.object({
  projectId: Id,
  directory: z.string(),
  runtime: z.string(),
  process: ProcessIdentity,
  /** Absent until it listens. */
  address: Address.optional(),
  tree: ProcessTree.optional(),
});
export type KeeperRecord = z.infer<typeof KeeperRecord>;

/** The record, or `undefined` when it is missing or damaged, as after a power cut. */
export function readRecord(folder: KeeperFolder): KeeperRecord | undefined {
  try {
    return KeeperRecord.safeParse(JSON.parse(fs.readFileSync(folder.record, 'utf8'))).data;
  } catch (error) {
    if (error instanceof SyntaxError || hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
    throw error;
  }
}

export function writeRecord(folder: KeeperFolder, record: KeeperRecord): void {
  replaceFileSync(folder.record, (draft) =>
    fs.writeFileSync(draft, JSON.stringify(record), { mode: 0o600, flush: true }),
  );
}

/** The keepers, alive or dead, whose last event has not been committed. */
export function listKeepers(home: Home): { id: string; projectId: string }[] {
  return keeperRecords(home).map(({ id, projectId }) => ({ id, projectId }));
}

export function keeperRecords(home: Home): (KeeperRecord & { id: string })[] {
  const names = fs.existsSync(home.keepers) ? fs.readdirSync(home.keepers) : [];
  return names.flatMap((id) => {
    const record = Id.safeParse(id).success && readRecord(keeperFolder(home, id));
    return record ? { ...record, id } : [];
  });
}
