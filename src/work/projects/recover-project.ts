import { hasCode } from '../../model/errors';
import { put } from '../../store/change';
import { bestRecovery, recover } from '../../store/recovery';
import type { Operation } from '../work';

export const describeRecovery: Operation<'project.recovery'> = (work, { project }) =>
  bestRecovery(work.projects.placeOf(work.projects.entry(project)));

/** Does nothing to a store that opens, and refuses one from a newer version. */
export const recoverProject: Operation<'project.recover'> = (work, { project: id }) =>
  work.queue.run('catalog', async () => {
    const entry = work.projects.entry(id);
    // The cause may have gone by itself, as when a disk was mounted late.
    await work.projects.open(id).catch(() => work.projects.shut(id));
    try {
      await work.projects.open(id);
      work.projects.changes.emit(undefined);
      return {};
    } catch (error) {
      if (!hasCode(error, 'store-missing', 'store-damaged')) throw error;
    }

    const recovered = await recover(work.projects.placeOf(entry));
    await work.projects.shut(id);
    const project = await work.projects.open(id);
    const record = project.store.get('project', id);
    project.commit(undefined, [
      put('project', record ?? { id, name: entry.name, notes: '', createdAt: work.setting.now() }),
    ]);
    return recovered;
  });
