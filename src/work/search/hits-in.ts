import { inSlices } from '../../changes/in-slices';
import type { SearchHit } from '../../contract/operations/search';
import type { Task } from '../../model/task';
import type { OpenProject } from '../projects/open-project';
import { passagesOf, type Passage } from './passages';
import { bestFit, mostFit, snippetOf } from './snippet';

interface Best {
  passage: Passage;
  fit: number;
  start: number;
}

/** The place in each of these tasks that fits the terms best. They are read together, as each question to the store has its price. */
export async function hitsIn(
  project: OpenProject,
  numbers: number[],
  terms: string[],
): Promise<{ hit: SearchHit; fit: number }[]> {
  const { store } = project;
  const tasks = store.find('task', { number: numbers });
  const unsettled = byId<Task>(tasks);
  const bests = new Map<string, Best>();
  await inSlices(passagesOf(store, unsettled), (passage) => {
    const { taskId, text } = passage;
    const toBeat = bests.get(taskId)?.fit ?? 0;
    if (!unsettled.has(taskId) || mostFit(text, terms) <= toBeat) return;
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
  const { name } = project.entry();

  return tasks.flatMap(({ id, number, title, status, touchedAt }) => {
    const best = bests.get(id);
    if (!best) return [];
    const { in: kind, text, source = '' } = best.passage;
    const message = kind === 'prompt' ? messages.get(source) : undefined;
    const finding = kind === 'finding' ? findings.get(source) : undefined;
    const turn = finding ? undefined : turns.get(message ? (message.turnId ?? '') : source);
    const hit: SearchHit = {
      task: number,
      title,
      status,
      project: { id: project.id, name },
      at: message?.sentAt ?? finding?.createdAt ?? turn?.startedAt ?? touchedAt,
      run: runs.get((message ?? finding ?? turn)?.runId ?? '')?.number,
      turn: turn?.number,
      in: kind,
      snippet: snippetOf(text, best.start, terms),
    };
    return [{ hit, fit: best.fit }];
  });
}

function byId<T extends { id: string }>(records: T[]): Map<string, T> {
  return new Map(records.map((record) => [record.id, record]));
}
