import { Hold } from '../../changes/hold';
import { locate } from '../../changes/locate';
import type { Restored } from '../../contract/operations/transfer';
import { DevamError } from '../../model/errors';
import { hashesIn } from '../../model/hashes-in';
import { plural } from '../../model/text';
import { ownEnvironment } from '../projects/environments';
import type { OpenProject } from '../projects/open-project';
import { createProject } from '../projects/register-project';
import type { Operation } from '../work';
import { addTasks } from './add-tasks';
import { jsonMembers } from './json-members';
import { Content } from './project-format';
import { readExport } from './read-export';
import { rebase } from './rebase';
import { requireAbsolute } from './require-absolute';

/** The file is checked whole, then its contents are saved, and last its records are added in one commit. */
export const restoreProject: Operation<'project.restore'> = async (work, { file, folder }) => {
  requireAbsolute(file, folder);
  const { root, repository } = await locate(folder, ownEnvironment());
  const { notes, missing, ...read } = await readExport(file);
  const { tasks, displaced } = rebase(read.tasks, root, work.setting.home);

  return work.queue.run('catalog', async (): Promise<Restored> => {
    const known = work.projects.catalog.projects().find((entry) => entry.root === root);
    const entry = known ?? { ...(await createProject(work, root, undefined)), repository };
    if (!known) work.projects.save(entry);
    const hold = new Hold(work.setting.home.contents(entry.id));
    try {
      const project = await work.projects.open(entry.id);
      const fresh = tasks.filter(({ id }) => project.store.count('task', { id }) === 0);
      const hashes = new Set(fresh.flatMap(hashesIn).filter((hash) => !missing.has(hash)));
      hold.add([...hashes]);
      await saveContents(file, project, hashes);

      const outcome = addTasks(work, project, await work.projects.all(), { notes, tasks: fresh });
      const lacks = `The export lacks ${plural(missing.size, 'saved file version')}, so some diffs cannot be shown.`;
      const moved = `Work that was done outside the project's folder (${[...displaced].slice(0, 3).join(', ')}) now belongs to ${root}.`;
      const remarks = [...(missing.size > 0 ? [lacks] : []), ...(displaced.size > 0 ? [moved] : [])];
      return {
        ...outcome,
        project: entry,
        present: tasks.length - fresh.length,
        warnings: [...outcome.warnings, ...(outcome.added > 0 ? remarks : [])],
      };
    } catch (error) {
      if (!known) await work.projects.forget(entry.id);
      throw error;
    } finally {
      hold.release();
    }
  });
};

async function saveContents(file: string, { contents }: OpenProject, hashes: Set<string>): Promise<void> {
  const wanted = new Set(hashes);
  if (wanted.size === 0) return;
  for await (const { name, value, item } of jsonMembers(file)) {
    const content = name === 'contents' && item ? Content.safeParse(value).data : undefined;
    if (content && 'base64' in content && wanted.has(content.hash))
      wanted.delete(await contents.write(Buffer.from(content.base64, 'base64')));
  }
  if (wanted.size > 0)
    throw new DevamError('conflict', `Nothing was restored: ${file} changed while it was read.`);
}
