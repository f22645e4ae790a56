import { inSlices } from '../../changes/change-detector';
import type { Contract } from '../../contract/operations/all';
import type { SearchHit, Snippet } from '../../contract/operations/search';
import { groupBy } from '../../model/group-by';
import type { Task } from '../../model/task';
import type { Parsed } from '../../platform/rpc';
import type { OpenProject } from '../core/projects';
import { followRedirects } from '../core/task-state';
import type { Work } from '../core/work';
import { amended, passagesOf, type Passage } from './passages';
import { bestTasks, searchIndexer } from './search-index';
import { bestFit, maxFit, snippetOf } from './snippet';
import { termsOf, type Term } from './tokenize';

/** The index picks the tasks. Only those are read, to find the place in each and to put a phrase first. */
export const searchText = async (
  work: Work,
  { query, project: only, limit }: Parsed<Contract, 'search.text'>,
): Promise<SearchHit[]> => {
  const projects = only ? [await work.projects.open(only)] : await work.projects.all();
  const terms = termsOf(query);
  const candidates = [];
  for (const project of terms.length > 0 ? projects : []) {
    const found = await bestTasks(await project.store.index(searchIndexer), terms, limit);
    candidates.push(...found.map((each) => ({ project, ...each })));
  }

  const ranked = [];
  const best = candidates.sort((a, b) => b.score - a.score).slice(0, limit);
  for (const [project, found] of groupBy(best, (each) => each.project)) {
    const scores = new Map(found.map(({ number, score }) => [number, score]));
    for (const { hit, fit } of await hitsIn(project, [...scores.keys()], terms))
      ranked.push({ hit, score: (scores.get(hit.task) ?? 0) * (1 + fit / terms.length) });
  }
  const found = ranked.sort((a, b) => b.score - a.score || b.hit.at - a.hit.at).map(({ hit }) => hit);
  const named = await namedHit(query, projects);
  const hits = [named ?? [], found, projects.flatMap((project) => projectMemoryHit(project, terms))].flat();
  return hits.filter(({ task }, at) => hits.findIndex((other) => other.task === task) === at).slice(0, limit);
};

/** The task that a query names as "#2", or as a number alone. Any other words choose the place in it. */
async function namedHit(query: string, projects: OpenProject[]): Promise<SearchHit | undefined> {
  const match = /(?<![\w#])#(\d{1,9})\b/.exec(query) ?? /^(\d{1,9})$/.exec(query.trim());
  if (!match) return undefined;
  for (const project of projects) {
    const named = project.store.first('task', { number: Number(match[1]) });
    if (!named) continue;
    const { task } = followRedirects({ project, task: named });
    const terms = termsOf(query.replace(match[0], ' '));
    const [best] = terms.length > 0 ? await hitsIn(project, [task.number], terms) : [];
    return best?.hit ?? hitOn(project, task, 'goal', snippetOf(amended(task.goal, task.amendment), 0, []));
  }
  return undefined;
}

/** A project's memory shows on the page of each of its tasks, so a hit in it leads to the latest one. */
function projectMemoryHit(project: OpenProject, terms: Term[]): SearchHit[] {
  const text = project.store
    .find('fact', { taskId: null })
    .map(({ kind, text, amendment }) => (kind === 'declined' ? '' : amended(text, amendment)))
    .find((text) => terms.length > 0 && terms.every((term) => bestFit(text, [term]).fit > 0));
  const task = text ? project.store.first('task', {}, { order: '-number' }) : undefined;
  return text && task
    ? [hitOn(project, task, 'memory', snippetOf(text, bestFit(text, terms).start, terms))]
    : [];
}

function hitOn(project: OpenProject, task: Task, kind: SearchHit['in'], snippet: Snippet): SearchHit {
  const { number, title, status, touchedAt: at } = task;
  return {
    task: number,
    title,
    status,
    project: { id: project.id, name: project.entry().name },
    at,
    in: kind,
    snippet,
  };
}

interface Best {
  passage: Passage;
  fit: number;
  start: number;
}

/** The place in each of these tasks that fits the terms best. They are read together, to save queries. */
async function hitsIn(
  project: OpenProject,
  numbers: number[],
  terms: Term[],
): Promise<{ hit: SearchHit; fit: number }[]> {
  const { store } = project;
  const tasks = store.find('task', { number: numbers });
  const unsettled = byId<Task>(tasks);
  const bests = new Map<string, Best>();
  await inSlices(passagesOf(store, unsettled), (passage) => {
    const { taskId, text } = passage;
    const toBeat = bests.get(taskId)?.fit ?? 0;
    if (!unsettled.has(taskId) || maxFit(text, terms) <= toBeat) return;
    const found = bestFit(text, terms);
    if (found.fit > toBeat) bests.set(taskId, { passage, ...found });
    if (found.fit === 2 * terms.length - 1) unsettled.delete(taskId);
  });

  const sources = [...bests.values()].flatMap(({ passage }) => passage.source ?? []);
  const messages = byId(store.pick('message', ['id', 'runId', 'turnId', 'sentAt'], { id: sources }));
  const findings = byId(store.pick('finding', ['id', 'runId', 'createdAt'], { id: sources }));
  const turnIds = [...sources, ...[...messages.values()].flatMap(({ turnId }) => turnId ?? [])];
  const turns = byId(store.pick('turn', ['id', 'runId', 'number', 'startedAt'], { id: turnIds }));
  const runs = byId(store.pick('run', ['id', 'number'], { taskId: [...bests.keys()] }));

  return tasks.flatMap((task) => {
    const best = bests.get(task.id);
    if (!best) return [];
    const { in: kind, text, source = '' } = best.passage;
    const message = kind === 'prompt' ? messages.get(source) : undefined;
    const finding = kind === 'finding' ? findings.get(source) : undefined;
    const turn = finding ? undefined : turns.get(message ? (message.turnId ?? '') : source);
    const hit: SearchHit = {
      ...hitOn(project, task, kind, snippetOf(text, best.start, terms)),
      at: message?.sentAt ?? finding?.createdAt ?? turn?.startedAt ?? task.touchedAt,
      run: runs.get((message ?? finding ?? turn)?.runId ?? '')?.number,
      turn: turn?.number,
    };
    return [{ hit, fit: best.fit }];
  });
}

function byId<T extends { id: string }>(records: T[]): Map<string, T> {
  return new Map(records.map((record) => [record.id, record]));
}
