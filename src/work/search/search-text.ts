import type { SearchHit } from '../../contract/operations/search';
import { groupBy } from '../../model/group-by';
import { perWork } from '../per-work';
import type { OpenProject } from '../projects/open-project';
import { leadsTo } from '../tidy/leads-to';
import type { Operation } from '../work';
import { hitsIn } from './hits-in';
import { ProjectIndex } from './project-index';
import { snippetOf } from './snippet';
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
  const found = ranked.sort((a, b) => b.score - a.score || b.hit.at - a.hit.at).map(({ hit }) => hit);
  const named = await namedHit(query, projects);
  return named ? [named, ...found.filter(({ task }) => task !== named.task)].slice(0, limit) : found;
};

/** The task that a query names as "#2", or as a number alone. Any other words choose the place in it. */
async function namedHit(query: string, projects: OpenProject[]): Promise<SearchHit | undefined> {
  const match = /(?<![\w#])#(\d{1,9})\b/.exec(query) ?? /^(\d{1,9})$/.exec(query.trim());
  if (!match) return undefined;
  for (const project of projects) {
    const named = project.store.first('task', { number: Number(match[1]) });
    if (!named) continue;
    const { number: task, title, status, goal, touchedAt: at } = leadsTo({ project, task: named }).task;
    const terms = termsOf(query.replace(match[0], ' '));
    const [best] = terms.length > 0 ? await hitsIn(project, [task], terms) : [];
    const { id, name } = project.entry();
    return (
      best?.hit ?? {
        task,
        title,
        status,
        project: { id, name },
        at,
        in: 'goal',
        snippet: snippetOf(goal, 0, []),
      }
    );
  }
  return undefined;
}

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
