import type { Need, ProjectSummary, RunSummary, TaskSummary } from '../../contract/summaries';
import type { FindingRecord } from '../../contract/task-record';
import type { FileChange } from '../../model/file-change';
import type { OwnerConnection } from '../connection/owner-connection';
import { openOnes } from '../ui/labels';

/**
 * One row of the tree, as plain data. `id` is the same from one refresh to the next, which keeps the row selected and
 * expanded. `project`, `task` and `run` make it the `Subject` of the commands in its menu.
 */
export type Node = { id: string; parent?: Node } & (
  | { kind: 'needs'; count: number }
  | { kind: 'project'; project: string; summary: ProjectSummary; here: boolean }
  | { kind: 'problem'; project: string; problem: NonNullable<ProjectSummary['problem']> }
  | { kind: 'history'; project: string; count: number }
  | { kind: 'task' | 'need'; task: number; summary: TaskSummary }
  | {
      kind: 'run';
      task: number;
      run: number;
      summary: RunSummary;
      need: Need | undefined;
      hasRivals: boolean;
    }
  | { kind: 'file'; task: number; run: number; path: string; file: FileChange }
  | { kind: 'finding'; task: number; run: number; finding: string; record: FindingRecord }
  | { kind: 'step'; step: string; label: string }
  | { kind: 'more'; list: string }
);

export function projectNode(summary: ProjectSummary, here: boolean): Node {
  return { kind: 'project', id: `project/${summary.id}`, project: summary.id, summary, here };
}

/** A task in its project, or under Needs You. */
export type TaskNode = Extract<Node, { summary: TaskSummary }>;

export function taskNode(kind: TaskNode['kind'], summary: TaskSummary, parent: Node): TaskNode {
  return { kind, id: `${parent.id}/${summary.number}`, parent, task: summary.number, summary };
}

export function runNodes({ number: task, runs, need }: TaskSummary, parent: Node): Node[] {
  return runs.map((summary) => ({
    kind: 'run',
    // The editor unfolds only a row that is new to it, and findings should show as they come.
    id: `${parent.id}/${summary.number}${summary.findings > 0 ? '/findings' : ''}`,
    parent,
    task,
    run: summary.number,
    summary,
    need: need?.run === summary.number ? need : undefined,
    hasRivals: runs.some(({ directory }) => directory !== summary.directory),
  }));
}

const pageSize = 50;

/** The pages of one project's tasks that the person has asked for, as last read. */
export class TaskList {
  tasks: TaskSummary[] = [];
  /** Its last page is full, so there may be more. */
  isCut = false;

  private pages = 1;

  constructor(
    private readonly devam: OwnerConnection,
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

type RunNode = Extract<Node, { kind: 'run' }>;

/** The rows under a run, read once it is unfolded: the files of its work, or the open findings of its review. */
export class RunDetails {
  /** By task. A tick changes nothing in a task's summary, so these are read again on every change. */
  private readonly findings = new Map<number, FindingRecord[]>();
  /** By row. A diff is costly, so it is read again only when its run has moved on. */
  private readonly files = new Map<string, { asOf: string; files: FileChange[] }>();

  constructor(private readonly devam: OwnerConnection) {}

  async childrenOf(parent: RunNode): Promise<Node[]> {
    const { id, task, run, summary } = parent;
    if (summary.role === 'work') {
      const files = await this.filesOf(parent);
      return files.map((file) => ({
        kind: 'file',
        id: `${id}/${file.path}`,
        parent,
        task,
        run,
        path: file.path,
        file,
      }));
    }
    return (this.findings.get(task) ?? (await this.readFindings(task)))
      .filter(({ reviewer }) => reviewer === run)
      .map((record) => ({
        kind: 'finding',
        id: `${id}/${record.id}`,
        parent,
        task,
        run,
        finding: record.id,
        record,
      }));
  }

  /** The findings that are shown under a task, as last read. */
  findingsOf(task: number): FindingRecord[] | undefined {
    return this.findings.get(task);
  }

  async refresh(): Promise<void> {
    const tasks = [...this.findings.keys()];
    await Promise.all(tasks.map((task) => this.readFindings(task).catch(() => this.findings.delete(task))));
  }

  private async readFindings(task: number): Promise<FindingRecord[]> {
    const open = openOnes(await this.devam.call('findings.list', { task }));
    if (open.length > 0) this.findings.set(task, open);
    else this.findings.delete(task);
    return open;
  }

  private async filesOf({ id, task, run, summary }: RunNode): Promise<FileChange[]> {
    const asOf = [summary.turnCount, summary.fileCount, summary.added, summary.removed].join();
    const known = this.files.get(id);
    if (known?.asOf === asOf) return known.files;
    const { files } = await this.devam.call('changes.list', { task, scope: { of: 'run', run } });
    this.files.set(id, { asOf, files });
    return files;
  }
}
