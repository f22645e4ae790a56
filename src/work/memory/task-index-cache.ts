import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import pLimit from 'p-limit';
import { groupBy } from '../../model/group-by';
import type { Task } from '../../model/task';
import { TaskIndex, type TaskText } from '../../routing/task-index';
import type { OpenProject, Projects, TaskContext } from '../core/projects';
import { perWork } from '../core/work';

/** Tasks read before each pause, so that building the index never stalls the host. */
const batchSize = 10;

/** The router's index of every task. It is built when words first need it, and then follows the record. */
export const taskIndexOf = perWork((work) => new TaskIndexCache(work.projects));

class TaskIndexCache {
  private index = new TaskIndex();
  private indexed = new Set<OpenProject>();
  private readonly stale = new Set<number>();
  private readonly oneAtATime = pLimit(1);

  constructor(private readonly projects: Projects) {
    projects.restored.add(() => this.reset());
    projects.changes.add((task) => {
      if (task !== undefined && this.indexed.size > 0) this.stale.add(task);
    });
  }

  current(): Promise<TaskIndex> {
    return this.oneAtATime(() =>
      this.update().catch((error: unknown) => {
        this.reset();
        throw error;
      }),
    );
  }

  private reset(): void {
    this.index = new TaskIndex();
    this.indexed = new Set();
  }

  private async update(): Promise<TaskIndex> {
    const projects = await this.projects.all();
    if ([...this.indexed].some((project) => !projects.includes(project))) this.reset();
    const { index, indexed } = this;

    for (const project of projects.filter((each) => !indexed.has(each))) {
      indexed.add(project);
      for (let from = 0; from < Infinity;) {
        const tasks = project.store.find('task', { number: { from } }, { order: 'number', limit: batchSize });
        from = (tasks.at(-1)?.number ?? Infinity) + 1;
        for (const card of cardsOf(project, tasks)) index.put(card);
        await yieldToEventLoop();
      }
    }

    const stale = [...this.stale];
    this.stale.clear();
    for (let start = 0; start < stale.length; start += batchSize) {
      if (start > 0) await yieldToEventLoop();
      const number = stale.slice(start, start + batchSize);
      for (const each of number) index.remove(each);
      const cards = projects.flatMap((project) => cardsOf(project, project.store.find('task', { number })));
      for (const card of cards) index.put(card);
    }
    return index;
  }
}

export function indexOfOne({ project, task }: TaskContext): TaskIndex {
  const index = new TaskIndex();
  for (const card of cardsOf(project, [task])) index.put(card);
  return index;
}

function cardsOf(project: OpenProject, all: Task[]): TaskText[] {
  // A task that was merged into another keeps its number, and leaves its words to that one.
  const tasks = all.map((task) => (task.mergedInto === undefined ? task : { ...task, title: '', goal: '' }));
  if (tasks.length === 0) return [];
  const { store } = project;
  const where = { taskId: tasks.map(({ id }) => id) };
  const byRun = <T extends { runId: string }>(records: T[]) => groupBy(records, ({ runId }) => runId);
  const runsOf = groupBy(
    store.pick('run', ['id', 'taskId', 'number', 'agent', 'role', 'createdAt'], where),
    ({ taskId }) => taskId,
  );
  const turnsOf = byRun(store.pick('turn', ['runId', 'state', 'startedAt', 'answer'], where));
  const messagesOf = byRun(store.pick('message', ['runId', 'text'], where));
  const filesOf = byRun(store.pick('file', ['runId', 'path'], where));

  return tasks.map(({ id, number, title, formerTitles, goal, status }) => ({
    number,
    projectId: project.id,
    projectName: project.entry().name,
    title,
    formerTitles,
    goal,
    status,
    runs: (runsOf.get(id) ?? []).map((run) => {
      const turns = turnsOf.get(run.id) ?? [];
      return {
        number: run.number,
        agent: run.agent,
        role: run.role,
        failed: turns.at(-1)?.state === 'failed',
        times: turns.length > 0 ? turns.map(({ startedAt }) => startedAt) : [run.createdAt],
        prompts: (messagesOf.get(run.id) ?? []).map(({ text }) => text),
        answer: turns.findLast(({ answer }) => answer)?.answer,
        files: [...new Set((filesOf.get(run.id) ?? []).map(({ path }) => path))],
      };
    }),
  }));
}
