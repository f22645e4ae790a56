import { DevamError } from '../../model/errors';
import { projectAt, type Place } from '../projects/project-at';
import type { Work } from '../work';
import { focusOf, type Utterance } from './decide';

/** Where a new task goes: where the person is; away from any folder, where their focus is, or the only project. */
export async function homeForNewTask(work: Work, where: Omit<Utterance, 'text'>): Promise<Place> {
  if (where.directory !== undefined) return projectAt(work, where.directory);
  const focus = await work.projects.findTask(focusOf(work, where)?.task ?? 0);
  const [only, ...others] = work.projects.catalog.projects();
  const entry = focus?.project.entry() ?? (others.length === 0 ? only : undefined);
  if (entry) return { entry, checkout: entry.root };
  throw new DevamError('bad-input', 'A new task needs a project. Open its folder, or choose one.');
}
