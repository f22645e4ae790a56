import fs from 'node:fs';
import path from 'node:path';
import { locate } from '../../changes/locate';
import { AgentSettings } from '../../model/agent';
import { newId } from '../../platform/ids';
import type { CatalogEntry } from '../../store/catalog';
import { put } from '../../store/change';
import { Store } from '../../store/store';
import { summariseProject } from '../reading/project-summary';
import type { Operation, Work } from '../work';

export const registerProject: Operation<'project.open'> = async (work, input, { caller }) => {
  const { root, repository } = await locate(input.folder, input.environment);
  const entry = await work.queue.run('catalog', async () => {
    const known = work.projects.catalog.projects().find((each) => each.root === root);
    const base = known ?? (await createProject(work, root, input.storage));
    const next = { ...base, repository, trusted: true, settings: input.settings ?? base.settings };
    work.projects.environments.give(next.id, input.environment, caller.channel);
    if (JSON.stringify(next) !== JSON.stringify(known)) work.projects.save(next);
    return next;
  });

  const project = await summariseProject(work, entry);
  const unused = !project.problem && project.current + project.history === 0;
  const gone = unused ? work.projects.catalog.projects().filter((each) => !fs.existsSync(each.root)) : [];
  const candidates = await Promise.all(gone.map((each) => summariseProject(work, each)));
  return { project, maybeMovedFrom: candidates.filter(({ current, history }) => current + history > 0) };
};

/** The store exists before the catalog names it, so that a crash between the two never looks like a lost store. */
export async function createProject(
  work: Work,
  root: string,
  storage: string | undefined,
): Promise<CatalogEntry> {
  const id = newId();
  const name = path.basename(root) || root;
  const storeDirectory = storage ? path.join(storage, id) : work.setting.home.store(id);
  const entry = { id, name, root, storeDirectory, trusted: false, settings: AgentSettings.parse({}) };
  const store = await Store.create(work.projects.placeOf(entry));
  store.commit([put('project', { id, name, notes: '', createdAt: work.setting.now() })]);
  await store.close();
  return entry;
}
