import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { locate } from '../../changes/locate';
import { repairWorktrees } from '../../changes/worktrees';
import { msg } from '../../i18n/phrase';
import { listKeepers } from '../../keeper/folder';
import { AgentSettings } from '../../model/agent';
import { DevamError, hasCode } from '../../model/errors';
import type { Kind, RecordOf } from '../../model/records';
import { newId } from '../../platform/ids';
import { isInside } from '../../platform/paths';
import type { CatalogEntry } from '../../store/catalog';
import { put } from '../../store/change';
import { bestRecovery, recover } from '../../store/recovery';
import { Store } from '../../store/store';
import { ownEnvironment } from '../core/environments';
import type { Operation, Work } from '../core/work';
import { summariseProject } from '../tasks/overview';

export const registerProject: Operation<'project.open'> = async (work, input, { caller }) => {
  const { root, repository } = await locate(input.folder, input.environment);
  const entry = await work.locks.run('catalog', async () => {
    const known = work.projects.catalog.projects().find((each) => each.root === root);
    const base = known ?? (await createProject(work, root, input.storage));
    const next = { ...base, repository, trusted: true, settings: input.settings ?? base.settings };
    work.projects.environments.set(next.id, input.environment, caller.channel);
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
  const storeDirectory = storage ? path.join(storage, id) : work.options.home.store(id);
  const entry = { id, name, root, storeDirectory, trusted: false, settings: AgentSettings.parse({}) };
  const store = await Store.create(work.projects.storeLocation(entry));
  store.commit([put('project', { id, name, notes: '', createdAt: work.options.now() })]);
  await store.close();
  return entry;
}

/** Points a project, and every task and run that was in it, at the folder that it moved to. */
export const relinkProject: Operation<'project.relink'> = (work, input) =>
  work.locks.run('catalog', async () => {
    const { root, repository } = await locate(input.folder, ownEnvironment());
    const project = await work.projects.open(input.project);
    const old = project.entry();
    const duplicate = work.projects.catalog
      .projects()
      .find((each) => each.root === root && each.id !== old.id);
    if (duplicate && (await work.projects.open(duplicate.id)).store.count('task') > 0) {
      throw new DevamError(
        'conflict',
        msg`${root} is already the project ${duplicate.name}, which has tasks of its own.`,
      );
    }

    const hasMoved = (directory: string) =>
      isInside(old.root, directory) && !isInside(work.options.home.root, directory);
    const relocate = <K extends Kind>(kind: K, ...fields: (keyof RecordOf<K>)[]) =>
      project.store.find(kind).flatMap((record) => {
        const moved = fields.flatMap((field) => {
          const directory = record[field];
          if (typeof directory !== 'string' || !hasMoved(directory)) return [];
          return [[field, path.join(root, path.relative(old.root, directory))] as const];
        });
        return moved.length > 0 ? [put(kind, { ...record, ...Object.fromEntries(moved) })] : [];
      });
    const runs = project.store.find('run');
    project.commit(undefined, [
      ...relocate('task', 'directory'),
      ...relocate('run', 'directory'),
      ...relocate('turn', 'directory'),
      ...relocate('revert', 'directory', 'appliedTo'),
    ]);

    // Trust belongs to a folder, so it comes from whoever opened the new one.
    const trusted = duplicate?.trusted ?? (old.root === root && old.trusted);
    // A folder that was added with no settings has the defaults, which nobody chose.
    const settings =
      duplicate && !isDeepStrictEqual(duplicate.settings, AgentSettings.parse({}))
        ? duplicate.settings
        : old.settings;
    work.projects.save({ ...old, name: path.basename(root), root, repository, trusted, settings });
    if (duplicate) {
      work.projects.environments.copy(duplicate.id, old.id);
      await work.projects.forget(duplicate.id);
    }
    const directories = runs.flatMap((run) => (run.worktree ? [run.directory] : []));
    if (repository) await repairWorktrees({ root, directories, environment: ownEnvironment() });
    return summariseProject(work, project.entry());
  });

export const describeRecovery: Operation<'project.recovery'> = (work, { project }) =>
  bestRecovery(work.projects.storeLocation(work.projects.entry(project)));

/** Does nothing to a store that opens, and refuses one from a newer version. */
export const recoverProject: Operation<'project.recover'> = (work, { project: id }) =>
  work.locks.run('catalog', async () => {
    const entry = work.projects.entry(id);
    // The cause may have gone by itself, as when a disk was mounted late.
    const verify = async () => (await work.projects.open(id)).store.verify();
    await verify().catch(() => work.projects.closeStore(id));
    try {
      await verify();
      work.projects.changes.emit(undefined);
      return {};
    } catch (error) {
      if (!hasCode(error, 'store-missing', 'store-damaged')) throw error;
    }

    // Windows lets no file replace one that is open. The project keeps failing with its fault meanwhile.
    await work.projects.releaseFiles(id);
    const recovered = await recover(work.projects.storeLocation(entry));
    await work.projects.closeStore(id);
    const project = await work.projects.open(id);
    const record = project.store.get('project', id);
    project.commit(undefined, [
      put('project', record ?? { id, name: entry.name, notes: '', createdAt: work.options.now() }),
    ]);
    return recovered;
  });

export const forgetProject: Operation<'project.forget'> = async (work, { project }) => {
  if (listKeepers(work.options.home).some(({ projectId }) => projectId === project)) {
    throw new DevamError(
      'conflict',
      msg`${work.projects.entry(project).name} has live runs. Stop them first.`,
    );
  }
  await work.projects.forget(project);
};
