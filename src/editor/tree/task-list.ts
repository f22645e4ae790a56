import type { TaskSummary } from '../../contract/summaries';
import type { Link } from '../connection/link';

const pageSize = 50;

/** The pages of one project's tasks that the person has asked for, as last read. */
export class TaskList {
  tasks: TaskSummary[] = [];
  /** Its last page is full, so there may be more. */
  isCut = false;

  private pages = 1;

  constructor(
    private readonly devam: Link,
    readonly project: string,
    private readonly part: 'current' | 'history',
  ) {}

  extend(): void {
    this.pages++;
  }

  async read(): Promise<void> {
    const { project, part } = this;
    // By number, since a task that is added between two pages would push another into both.
    const tasks = new Map<number, TaskSummary>();
    for (let page = 0; page < this.pages; page++) {
      const found = await this.devam.call('task.list', {
        project,
        part,
        offset: page * pageSize,
        limit: pageSize,
      });
      for (const task of found) tasks.set(task.number, task);
      this.isCut = found.length === pageSize;
      if (!this.isCut) break;
    }
    this.tasks = [...tasks.values()];
  }
}
