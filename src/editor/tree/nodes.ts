import type { OutputOf } from '../../contract/devam';
import type { CheckMark, Need, ProjectSummary, RunSummary, TaskSummary } from '../../contract/summaries';
import type { FindingRecord } from '../../contract/task-record';
import type { FileChange } from '../../model/file-change';
import type { PullRequestSummary } from '../../model/forge';
import type { LiveOverview, TaskChanges } from '../connection/live-overview';
import type { OwnerConnection } from '../connection/owner-connection';
import { openOnes } from '../ui/labels';
import { TaskLists, type Part } from './task-lists';

/**
 * One row of the tree, as plain data. `id` is the same from one refresh to the next, which keeps the row selected and
 * expanded. `project`, `task` and `run` make it the `Subject` of the commands in its menu.
 */
export type Node = { id: string; parent?: Node } & Content;

type Content =
  | { kind: 'needs'; count: number }
  | { kind: 'project'; project: string; summary: ProjectSummary; here: boolean }
  | { kind: 'problem'; project: string; problem: NonNullable<ProjectSummary['problem']> }
  | { kind: 'group'; project: string; part: Exclude<Part, 'current'>; count: number; isWorking: boolean }
  | { kind: 'task' | 'need'; task: number; summary: TaskSummary }
  | { kind: 'run'; task: number; run: number; summary: RunSummary; need?: Need; hasRivals: boolean }
  | { kind: 'file'; task: number; run: number; path: string; file: FileChange }
  | { kind: 'finding'; task: number; run?: number; finding: string; record: FindingRecord }
  | { kind: 'check'; task: number; mark: CheckMark }
  | { kind: 'pullRequest'; task: number; pullRequest: PullRequestSummary; findings: number }
  | { kind: 'step'; step: string; label: string }
  | { kind: 'more'; project: string; part: Part };

export type NodeOf<Kind> = Node & { kind: Kind };

/** A row without its place. The key is unique among its siblings. */
type Keyed = [key: string | number, content: Content];

/** What the tree shows: what needs the person, then Project > Task > Run > files or findings. */
export class Nodes {
  readonly lists: TaskLists;

  private steps: OutputOf<'words.pending'> = [];
  /** The open findings of the tasks that show some. */
  private readonly findings = new Map<number, Promise<FindingRecord[]>>();
  /** By row. A diff is costly, so it is read again only when its run has moved on. */
  private readonly files = new Map<string, { asOf: string; files: FileChange[] }>();

  constructor(
    private readonly devam: OwnerConnection,
    private readonly overview: LiveOverview,
  ) {
    this.lists = new TaskLists(devam);
  }

  /** Reads again what is shown of these tasks, or of all. */
  async refresh(changes: TaskChanges): Promise<void> {
    for (const task of (changes ?? this.findings).keys()) this.findings.delete(task);
    if (changes?.size === 0) return;
    await this.lists.refresh(changes, this.overview.current?.projects ?? []);
    this.steps = await this.devam.call('words.pending', {});
  }

  async childrenOf(parent: Node | undefined): Promise<Node[]> {
    const rows = parent ? await this.rowsUnder(parent) : this.roots();
    return rows.map(([key, content]) => ({ ...content, parent, id: `${parent?.id ?? ''}/${key}` }));
  }

  /** This window's projects come first. Empty while no project has a task, which leaves room for the welcome view. */
  roots(): Keyed[] {
    const { projects = [], needsYou = [] } = this.overview.current ?? {};
    const here = new Set(this.devam.projects.values());
    const used = projects.filter(({ current, history, problem }) => current + history > 0 || problem);
    if (used.length === 0) return [];
    const rows = [
      ...projects.filter(({ id }) => here.has(id)),
      ...used.filter(({ id }) => !here.has(id)),
    ].map((summary): Keyed => [
      summary.id,
      { kind: 'project', project: summary.id, summary, here: here.has(summary.id) },
    ]);
    return needsYou.length > 0 ? [['needs', { kind: 'needs', count: needsYou.length }], ...rows] : rows;
  }

  private async rowsUnder(node: Node): Promise<Keyed[]> {
    switch (node.kind) {
      case 'needs':
        return (this.overview.current?.needsYou ?? []).map((task) => taskRow('need', task));
      case 'project':
        return this.projectRows(node.summary);
      case 'group':
        return this.taskRows(node.project, node.part);
      case 'task':
        return this.partsOf(node.summary);
      case 'run':
        return node.summary.role === 'work'
          ? this.fileRows(node)
          : this.findingRows(node.task, ({ reviewer }) => reviewer === node.run);
      case 'pullRequest':
        return this.findingRows(node.task, isFromForge);
      default:
        return [];
    }
  }

  private async projectRows({ id: project, problem, history }: ProjectSummary): Promise<Keyed[]> {
    const [current, backlog, schedules] = await Promise.all([
      this.taskRows(project, 'current'),
      this.lists.get(project, 'backlog'),
      this.lists.get(project, 'schedules'),
    ]);
    const group = (part: NodeOf<'group'>['part'], count: number, isWorking = false): Keyed[] =>
      count > 0 ? [[part, { kind: 'group', project, part, count, isWorking }]] : [];
    const isWorking = backlog.tasks.some(({ waiting }) => waiting?.state === 'queued');
    return [
      ...(problem ? [['problem', { kind: 'problem', project, problem }] satisfies Keyed] : []),
      ...current,
      ...group('backlog', backlog.tasks.length, isWorking),
      ...group('schedules', schedules.tasks.length),
      ...group('history', history),
    ];
  }

  private async taskRows(project: string, part: Part): Promise<Keyed[]> {
    const { shown, hasMore } = await this.lists.get(project, part);
    const rows = shown.map((task) => taskRow('task', task));
    return hasMore ? [...rows, ['more', { kind: 'more', project, part }]] : rows;
  }

  private async partsOf({ number: task, runs, need, check, pullRequest }: TaskSummary): Promise<Keyed[]> {
    const hasRivals = new Set(runs.map(({ directory }) => directory)).size > 1;
    const rows = runs.map((summary): Keyed => {
      const run = summary.number;
      const content = { task, run, summary, hasRivals, need: need?.run === run ? need : undefined };
      return [unfolding(run, summary.findings), { kind: 'run', ...content }];
    });
    if (check) rows.push(['check', { kind: 'check', task, mark: check }]);
    if (pullRequest) {
      const findings = (await this.findingsOf(task)).filter(isFromForge).length;
      rows.push([unfolding('pr', findings), { kind: 'pullRequest', task, pullRequest, findings }]);
    }
    for (const { id: step, label } of this.steps.filter((each) => each.task === task))
      rows.push([step, { kind: 'step', step, label }]);
    return rows;
  }

  private async findingRows(task: number, fits: (finding: FindingRecord) => boolean): Promise<Keyed[]> {
    return (await this.findingsOf(task))
      .filter(fits)
      .map((record) => [
        record.id,
        { kind: 'finding', task, run: record.reviewer, finding: record.id, record },
      ]);
  }

  private findingsOf(task: number): Promise<FindingRecord[]> {
    const found =
      this.findings.get(task) ?? this.devam.call('findings.list', { task }).then(openOnes, () => []);
    this.findings.set(task, found);
    return found;
  }

  private async fileRows({ id, task, run, summary }: NodeOf<'run'>): Promise<Keyed[]> {
    const asOf = [summary.turnCount, summary.fileCount, summary.added, summary.removed].join();
    const known = this.files.get(id);
    const { files } =
      known?.asOf === asOf
        ? known
        : await this.devam.call('changes.list', { task, scope: { of: 'run', run } });
    this.files.set(id, { asOf, files });
    return files.map((file) => [file.path, { kind: 'file', task, run, path: file.path, file }]);
  }
}

function taskRow(kind: 'task' | 'need', summary: TaskSummary): Keyed {
  return [summary.number, { kind, task: summary.number, summary }];
}

/** The editor unfolds only a row that is new to it, and findings should show as they come. */
function unfolding(key: string | number, findings: number): string {
  return findings > 0 ? `${key}+findings` : String(key);
}

function isFromForge({ origin }: FindingRecord): boolean {
  return origin !== undefined;
}
