import { inSlices } from '../../changes/in-slices';
import type { SearchHit } from '../../contract/operations/search';
import { perWork } from '../per-work';
import type { OpenProject } from '../projects/open-project';
import type { Operation } from '../work';
import { passagesOf, type Passage } from './passages';
import { ProjectIndex } from './project-index';
import { bestFit, snippetOf } from './snippet';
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
  for (const { project, key, score } of candidates.sort((a, b) => b.score - a.score).slice(0, limit)) {
    const best = await bestHit(project, key, terms);
    if (best) ranked.push({ hit: best.hit, score: score * (1 + best.fit) });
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

async function bestHit(project: OpenProject, number: number, terms: string[]) {
  const { store } = project;
  const task = store.first('task', { number });
  if (!task) return undefined;
  const perfect = 2 - 1 / terms.length;
  let best: { passage: Passage; fit: number; start: number } | undefined;
  const promising = function* () {
    for (const passage of passagesOf(store, task)) {
      yield passage;
      if (best && best.fit >= perfect - 1e-9) return;
    }
  };
  await inSlices(promising(), (passage) => {
    const found = bestFit(passage.text, terms);
    if (found.fit > (best?.fit ?? 0)) best = { passage, ...found };
  });
  if (!best) return undefined;

  const { passage, fit, start } = best;
  const [turn] = passage.turnId
    ? store.pick('turn', ['number', 'runId', 'startedAt'], { id: passage.turnId })
    : [];
  const runId = turn?.runId ?? passage.runId;
  const hit: SearchHit = {
    task: number,
    title: task.title,
    status: task.status,
    project: { id: project.id, name: project.entry().name },
    at: passage.at ?? turn?.startedAt ?? task.touchedAt,
    run: runId ? store.pick('run', ['number'], { id: runId })[0]?.number : undefined,
    turn: turn?.number,
    in: passage.in,
    snippet: snippetOf(passage.text, start, terms),
  };
  return { hit, fit };
}
