import type { TaskSummary } from '../../contract/summaries';
import type { TaskChanges } from '../connection/live-overview';
import type { OwnerConnection } from '../connection/owner-connection';
import type { Subject } from '../ui/subject';

export type Part = NonNullable<Subject['part']>;

type Owner = Pick<OwnerConnection, 'call'>;

const pageSize = 50;

/** The lists of tasks that the tree has opened. They are read again only when a task may have moved. */
export class TaskLists {
  private readonly lists = new Map<string, TaskList>();

  constructor(private readonly devam: Owner) {}

  async get(project: string, part: Part): Promise<TaskList> {
    const key = `${project}/${part}`;
    const list = this.lists.get(key) ?? new TaskList(this.devam, project, part);
    this.lists.set(key, list);
    await list.reading;
    return list;
  }

  async refresh(changes: TaskChanges, projects: { id: string }[]): Promise<void> {
    for (const [key, { project }] of this.lists)
      if (!projects.some(({ id }) => id === project)) this.lists.delete(key);
    const lists = [...this.lists.values()];
    await Promise.all(lists.map(({ reading }) => reading));
    const areInPlace = changes && [...changes.values()].every((task) => task && update(lists, task));
    if (!areInPlace) await Promise.all(lists.map((list) => list.read()));
  }
}

/** Puts a task's new summary in its list. False when it may now belong in another, or at another place in its own. */
function update(lists: TaskList[], task: TaskSummary): boolean {
  for (const { tasks, part } of lists) {
    const before = tasks.find(({ number }) => number === task.number);
    if (!before) continue;
    if (part !== 'current' || placeOf(before) !== placeOf(task)) return false;
    tasks[tasks.indexOf(before)] = task;
    return true;
  }
  return !lists.some(({ project }) => project === task.project.id);
}

/** What decides a task's list, and what the tasks that wait for it say. */
function placeOf({ project, status, waiting, need }: TaskSummary): string {
  return [project.id, status, waiting?.state, need?.kind === 'failed'].join();
}

/** The pages of one list that the person has asked for, as last read. */
class TaskList {
  tasks: TaskSummary[] = [];
  /** Never rejects: a list that cannot be read keeps its rows, and its project's row says why. */
  reading: Promise<void> = Promise.resolve();

  private pages = 1;

  constructor(
    private readonly devam: Owner,
    readonly project: string,
    readonly part: Part,
  ) {
    void this.read();
  }

  get shown(): TaskSummary[] {
    return this.tasks.slice(0, this.pages * pageSize);
  }

  get hasMore(): boolean {
    return this.tasks.length > this.pages * pageSize;
  }

  extend(): Promise<void> {
    this.pages++;
    return this.read();
  }

  read(): Promise<void> {
    const keep = (tasks: TaskSummary[]) => void (this.tasks = tasks);
    return (this.reading = this.reading.then(() => this.fetch().then(keep, () => undefined)));
  }

  private async fetch(): Promise<TaskSummary[]> {
    const { devam, project, part } = this;
    if (part === 'backlog') return devam.call('backlog.list', { project });
    if (part === 'schedules') return devam.call('schedule.list', { project });
    const limit = pageSize + 1;
    // By number, since a task that is added between two pages would push another into both.
    const tasks = new Map<number, TaskSummary>();
    // One more than is shown tells whether there is more.
    for (let offset = 0; tasks.size <= this.pages * pageSize; offset += limit) {
      const found = await devam.call('task.list', { project, part, offset, limit });
      // A task that waits is in the backlog or the schedules, and nowhere else.
      for (const task of found) if (!task.waiting) tasks.set(task.number, task);
      if (found.length < limit) break;
    }
    return [...tasks.values()];
  }
}
