import { groupBy } from '../../model/group-by';
import { perWork } from '../per-work';
import type { OpenProject } from '../projects/open-project';
import type { Operation } from '../work';
import { hitsIn } from './hits-in';
import { ProjectIndex } from './project-index';
import { termsOf } from './words';

/** The index picks the tasks. Only those are read, to find the place in each and to put a phrase first. */
export const searchText: Operation<'search.text'> = async (work, { query, project: only, limit }) => {
  const projects = only ? [await work.projects.open(only)] : await work.projects.all();
  const terms = termsOf(query);
  const candidates = [];
  for (const project of terms.length > 0 ? projects : []) {
    const found = await indexes(work).of(project).find(terms, limit);
    candidates.push(...found.map((each) => ({ project, ...each })));
  }

  const ranked = [];
  const best = candidates.sort((a, b) => b.score - a.score).slice(0, limit);
  for (const [project, found] of groupBy(best, (each) => each.project)) {
    const scores = new Map(found.map(({ key, score }) => [key, score]));
    for (const { hit, fit } of await hitsIn(project, [...scores.keys()], terms))
      ranked.push({ hit, score: (scores.get(hit.task) ?? 0) * (1 + fit / terms.length) });
  }
  return ranked.sort((a, b) => b.score - a.score || b.hit.at - a.hit.at).map(({ hit }) => hit);
};

/** An index is made by the first search of its project, and goes when the store is closed. */
const indexes = perWork((work) => {
  const made = new Map<string, { project: OpenProject; index: ProjectIndex }>();
  work.projects.changes.add((task) => {
    const listed = task === undefined ? work.projects.catalog.projects() : undefined;
    for (const [id, { index }] of made) {
      if (listed && !listed.some((entry) => entry.id === id)) made.delete(id);
      else index.changed(task);
    }
  });
  return {
    of(project: OpenProject): ProjectIndex {
      const known = made.get(project.id);
      const index = known?.project === project ? known.index : new ProjectIndex(project.store);
      made.set(project.id, { project, index });
      return index;
    },
  };
});
