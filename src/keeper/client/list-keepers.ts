import fs from 'node:fs';
import { Id } from '../../model/values';
import type { Home } from '../../platform/home';
import { keeperFolder, readRecord, type KeeperRecord } from '../folder';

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
