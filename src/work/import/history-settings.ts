import path from 'node:path';
import * as z from 'zod';
import { Id, Time } from '../../model/values';
import { JsonFile } from '../../store/json-file';
import { perWork, type Work } from '../core/work';

const HistorySettings = z.object({
  /** Since when the person has wanted outside sessions watched. Absent until they are asked. */
  watching: z.union([Time, z.literal('off')]).optional(),
  /** The providers' ids of conversations whose task they deleted, which must not come back. */
  deleted: z.array(z.string()),
});
type HistorySettings = z.infer<typeof HistorySettings>;

const fileOf = perWork(({ options }) =>
  JsonFile.open<{ projects: Record<string, HistorySettings> }>(path.join(options.home.root, 'history.json'), {
    version: 1,
    schema: z.object({ projects: z.record(Id, HistorySettings) }),
    initial: () => ({ projects: {} }),
  }),
);

/** What the person has decided about a project's outside sessions. */
export function historySettings(work: Work, projectId: string): HistorySettings {
  return fileOf(work).get().projects[projectId] ?? { deleted: [] };
}

export function saveHistorySettings(work: Work, projectId: string, changes: Partial<HistorySettings>): void {
  const { projects } = fileOf(work).get();
  fileOf(work).set({
    projects: { ...projects, [projectId]: { ...historySettings(work, projectId), ...changes } },
  });
}

export function rememberDeleted(work: Work, projectId: string, providerIds: string[]): void {
  if (providerIds.length === 0) return;
  saveHistorySettings(work, projectId, {
    deleted: [...new Set([...historySettings(work, projectId).deleted, ...providerIds])],
  });
}
