import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { locate } from '../../changes/locate';
import { repairWorktrees } from '../../changes/worktrees';
import { AgentSettings } from '../../model/agent';
import { DevamError } from '../../model/errors';
import type { Kind, RecordOf } from '../../model/records';
import { isInside } from '../../platform/inside';
import { put } from '../../store/change';
import { summariseProject } from '../reading/project-summary';
import type { Operation } from '../work';
import { ownEnvironment } from './environments';

/** Points a project, and every task and run that was in it, at the folder that it moved to. */
export const relinkProject: Operation<'project.relink'> = (work, input) =>
  work.queue.run('catalog', async () => {
    const { root, repository } = await locate(input.folder, ownEnvironment());
    const project = await work.projects.open(input.project);
    const old = project.entry();
    const twin = work.projects.catalog.projects().find((each) => each.root === root && each.id !== old.id);
    if (twin && (await work.projects.open(twin.id)).store.count('task') > 0) {
      throw new DevamError(
        'conflict',
        `${root} is already the project ${twin.name}, which has tasks of its own.`,
      );
    }

    const hasMoved = (directory: string) =>
      isInside(old.root, directory) && !isInside(work.setting.home.root, directory);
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
    const trusted = twin?.trusted ?? (old.root === root && old.trusted);
    // A folder that was added with no settings has the defaults, which nobody chose.
    const settings =
      twin && !isDeepStrictEqual(twin.settings, AgentSettings.parse({})) ? twin.settings : old.settings;
    work.projects.save({ ...old, name: path.basename(root), root, repository, trusted, settings });
    if (twin) {
      work.projects.environments.hand(twin.id, old.id);
      await work.projects.forget(twin.id);
    }
    const directories = runs.flatMap((run) => (run.worktree ? [run.directory] : []));
    if (repository) await repairWorktrees({ root, directories, environment: ownEnvironment() });
    return summariseProject(work, project.entry());
  });
