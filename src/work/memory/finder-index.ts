// The snapshot worker runs this file too, so it imports no more of the router than how tasks become terms.
import { groupBy } from '../../model/group-by';
import type { Task } from '../../model/task';
import {
  cardOf,
  indexOf,
  termsOfTask,
  wordsOf,
  type TaskCard,
  type TaskIndex,
  type TaskText,
} from '../../routing/task-index';
import type { Records } from '../../store/records';
import type { Indexer } from '../../store/word-index';
import type { OpenProject, TaskContext } from '../core/projects';

/** What the store keeps of each task for the router. */
export const finderIndexer: Indexer<TaskCard> = {
  name: 'finder',
  version: 1,
  read(records, task) {
    const text = textOf(records, task);
    return { words: termsOfTask(text), card: cardOf(text) };
  },
};

/** How strongly a project's name speaks for each of its tasks. */
const projectStrength = 50;

/** The tasks of these projects, as they are now. */
export async function taskIndexOf(projects: OpenProject[]): Promise<TaskIndex> {
  const parts = await Promise.all(
    projects.map(async (project) => ({
      id: project.id,
      name: wordsOf(project.entry().name),
      index: await project.store.index(finderIndexer),
    })),
  );
  const holdersIn = ({ name, index }: (typeof parts)[number], term: string) => {
    const holders = index.holders(term);
    if (!name.includes(term)) return holders;
    return new Map(
      [...index.cards.keys()].map((task) => [task, Math.max(projectStrength, holders.get(task) ?? 0)]),
    );
  };
  return {
    cards: merged(parts.map(({ index }) => index.cards)),
    projectOf: (task) => parts.find(({ index }) => index.cards.has(task))?.id,
    holders: (term) => merged(parts.map((part) => holdersIn(part, term))),
    terms: (prefix) =>
      parts.flatMap(({ name, index }) => [
        ...index.words(prefix),
        ...name.filter((word) => word.startsWith(prefix)),
      ]),
  };
}

export function indexOfOne({ project, task }: TaskContext): TaskIndex {
  return indexOf([{ ...textOf(project.store, task), projectId: project.id }]);
}

function merged<Value>(maps: ReadonlyMap<number, Value>[]): ReadonlyMap<number, Value> {
  if (maps.length === 1 && maps[0]) return maps[0];
  const all = new Map<number, Value>();
  for (const map of maps) map.forEach((value, task) => all.set(task, value));
  return all;
}

/** Enough for `termsOfTask`, so that a task of thousands of turns is read as quickly as a short one. */
const mostRead = { prompts: 16, files: 120, turns: 200 };

function textOf(records: Records, task: Task): TaskText {
  const { id: taskId, number, status, issue } = task;
  // A merged task keeps its number, and leaves its words to the other one.
  if (task.mergedInto !== undefined)
    return { number, status, title: '', formerTitles: [], goal: '', runs: [] };

  const latest = (limit: number) => ({ order: '-inserted', limit }) as const;
  const byRun = <T extends { runId: string }>(found: T[]) => groupBy(found, ({ runId }) => runId);
  const prompts = (options: { limit: number }) =>
    records.pick('message', ['id', 'runId', 'text'], { taskId, automatic: null }, options);
  const ends = [...prompts({ limit: 4 }), ...prompts(latest(mostRead.prompts)).reverse()];
  const promptsOf = byRun([...new Map(ends.map((message) => [message.id, message])).values()]);
  const filesOf = byRun(
    records.pick('file', ['runId', 'path'], { taskId }, latest(mostRead.files)).reverse(),
  );
  const runs = records.pick('run', ['id', 'agent', 'role', 'createdAt'], { taskId });

  // An issue is a stranger's text, and an agent's title or answer may repeat it.
  const title = issue && task.titledBy !== 'person' ? '' : task.title;
  return {
    number,
    status,
    title: title || (issue ? `issue ${issue.number}` : ''),
    formerTitles: issue ? [] : task.formerTitles,
    goal: task.goal,
    runs: runs.map(({ id: runId, agent, role, createdAt }, at) => {
      const newest = { order: '-number', limit: mostRead.turns } as const;
      const turns = records.pick('turn', ['state', 'startedAt'], { runId }, newest);
      const isAnswered = !issue && at >= runs.length - 3;
      const answers = isAnswered ? records.pick('turn', ['answer'], { runId }, { ...newest, limit: 2 }) : [];
      return {
        agent,
        role,
        failed: turns[0]?.state === 'failed',
        times: turns.length > 0 ? turns.map(({ startedAt }) => startedAt) : [createdAt],
        prompts: (promptsOf.get(runId) ?? []).map(({ text }) => text),
        answer: answers.find(({ answer }) => answer)?.answer,
        files: (filesOf.get(runId) ?? []).map(({ path }) => path),
      };
    }),
  };
}
