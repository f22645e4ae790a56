import { createHash } from 'node:crypto';
import path from 'node:path';
import { staysInside } from '../../changes/file-names';
import { Lease } from '../../changes/lease';
import { locate } from '../../changes/locate';
import type { Restored } from '../../contract/operations/transfer';
import { counted, msg, type WithPhrases } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import { hashesIn } from '../../model/records';
import { oneLine } from '../../model/text';
import { isInside, realPath, type Home } from '../../platform/paths';
import { countOldTasks } from '../changes/totals';
import { ownEnvironment } from '../core/environments';
import type { OpenProject } from '../core/projects';
import type { Operation } from '../core/work';
import { createProject } from '../projects/edit-projects';
import { addTasks } from './add-tasks';
import { Content, relocated, requireAbsolute, type Bundle } from './project-format';
import { jsonMembers, readExport } from './read-export';

/** The file is checked whole, then its contents are saved, and last its records are added in one commit. */
export const restoreProject: Operation<'project.restore'> = async (work, { file, folder }) => {
  requireAbsolute(file, folder);
  const { root, repository } = await locate(folder, ownEnvironment());
  const { missing, ...read } = await readExport(file);
  const { tasks, displaced } = mapDirectories(read.tasks, root, work.options.home);

  return work.locks.run('catalog', async (): Promise<WithPhrases<Restored>> => {
    const known = work.projects.catalog.projects().find((entry) => entry.root === root);
    const entry = known ?? { ...(await createProject(work, root, undefined)), repository };
    if (!known) work.projects.save(entry);
    const lease = new Lease(work.options.home.contents(entry.id));
    try {
      const project = await work.projects.open(entry.id);
      const fresh = tasks.filter(({ id }) => project.store.count('task', { id }) === 0);
      const hashes = new Set(fresh.flatMap(hashesIn).filter((hash) => !missing.has(hash)));
      lease.add([...hashes]);
      await saveContents(file, project, hashes);

      const outcome = addTasks(work, project, await work.projects.all(), { ...read.project, tasks: fresh });
      countOldTasks(work, project);
      const lacks = msg`The export lacks ${counted(missing.size, 'saved file version')}, so some diffs cannot be shown.`;
      const moved = msg`Work that was done outside the project's folder (${[...displaced].slice(0, 3).join(', ')}) now belongs to ${root}.`;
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
      lease.release();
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
    throw new DevamError('conflict', msg`Nothing was restored: ${file} changed while it was read.`);
}

/**
 * The tasks with their directories on this machine. One in the project keeps its place under `root`. One of Devam's
 * worktrees gets a place in `home`, where Continue makes it again. Any other becomes the root, and is `displaced`.
 */
function mapDirectories(
  tasks: Bundle[],
  root: string,
  home: Home,
): { tasks: Bundle[]; displaced: Set<string> } {
  const worktrees = new Set(
    tasks.flatMap(({ runs }) => runs.flatMap((run) => (run.worktree ? run.directory : []))),
  );
  const displaced = new Set<string>();
  const place = (directory: string) => {
    if (worktrees.has(directory)) {
      const slug = createHash('sha256').update(`${root}\0${directory}`).digest('hex').slice(0, 10);
      return path.join(home.worktrees, `${path.basename(root)}-${slug}`);
    }
    if (directory === '.') return root;
    if (path.win32.isAbsolute(directory)) {
      displaced.add(directory);
      return root;
    }
    const here = path.join(root, directory);
    if (staysInside(directory) && isInside(root, realPath(here))) return here;
    throw new DevamError(
      'bad-input',
      msg`Nothing was restored: the directory "${oneLine(directory)}" is not inside the project.`,
    );
  };
  return { tasks: tasks.map((task) => relocated(task, place)), displaced };
}
