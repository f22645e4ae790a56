import type { Need, ProjectSummary, RunSummary, TaskSummary } from '../../contract/summaries';
import type { FindingRecord } from '../../contract/task-record';
import type { FileChange } from '../../model/file-change';

/**
 * One row of the tree, as plain data. `id` is the same from one refresh to the next, which keeps the row selected and
 * expanded. `project`, `task` and `run` make it the `Subject` of the commands in its menu.
 */
export type Node = { id: string; parent?: Node } & (
  | { kind: 'needs'; tasks: TaskSummary[] }
  | { kind: 'need'; task: number; run: number; summary: TaskSummary; need: Need }
  | { kind: 'project'; project: string; summary: ProjectSummary; here: boolean }
  | { kind: 'problem'; project: string; problem: NonNullable<ProjectSummary['problem']> }
  | { kind: 'history'; project: string; count: number }
  | { kind: 'task'; task: number; summary: TaskSummary }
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
  | { kind: 'more'; list: string }
);

export function projectNode(summary: ProjectSummary, here: boolean): Node {
  return { kind: 'project', id: `project/${summary.id}`, project: summary.id, summary, here };
}

export function taskNode(summary: TaskSummary, parent: Node): Node {
  return { kind: 'task', id: `${parent.id}/${summary.number}`, parent, task: summary.number, summary };
}

export function needNodes(tasks: TaskSummary[], parent: Node): Node[] {
  return tasks.flatMap((summary) => {
    const { number: task, need } = summary;
    return need ? [{ kind: 'need', id: `need/${task}`, parent, task, run: need.run, summary, need }] : [];
  });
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
