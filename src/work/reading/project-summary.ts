import fs from 'node:fs';
import { positionOf } from '../../changes/locate';
import type { ProjectSummary } from '../../contract/summaries';
import { DevamError, messageOf } from '../../model/errors';
import type { CatalogEntry } from '../../store/catalog';
import { ownEnvironment } from '../projects/environments';
import { findProjectAt } from '../projects/project-at';
import type { Operation, Work } from '../work';
import { atHand } from './list-tasks';

export const findProject: Operation<'project.find'> = async (work, { folder }) => {
  const place = await findProjectAt(work, folder);
  return place && summariseProject(work, place.entry);
};

export async function summariseProject(work: Work, entry: CatalogEntry): Promise<ProjectSummary> {
  const { id, name, root } = entry;
  try {
    const [{ store }, branch] = await Promise.all([work.projects.open(id), branchOf(entry)]);
    const current = store.count('task', atHand(work));
    const message = `${root} is gone. If ${name} was moved or renamed, relink it to its new folder.`;
    const problem = fs.existsSync(root) ? undefined : { code: 'directory-missing' as const, message };
    return { id, name, root, branch, current, history: store.count('task') - current, problem };
  } catch (error) {
    const problem = {
      code: error instanceof DevamError ? error.code : 'internal',
      message: messageOf(error),
    };
    return { id, name, root, current: 0, history: 0, problem };
  }
}

/** The overview is read after every event. Asking git each time would be most of its cost. */
const branchLifeMs = 2000;
const branches = new Map<string, { at: number; branch: Promise<string | undefined> }>();

function branchOf({ root, repository }: CatalogEntry): Promise<string | undefined> {
  if (!repository) return Promise.resolve(undefined);
  const known = branches.get(root);
  if (known && Date.now() - known.at < branchLifeMs) return known.branch;
  const branch = positionOf(root, ownEnvironment()).then(
    (position) => position.branch,
    () => undefined,
  );
  branches.set(root, { at: Date.now(), branch });
  return branch;
}
