import { setTimeout as sleep } from 'node:timers/promises';
import {
  commands,
  Disposable,
  EventEmitter,
  TreeItemCheckboxState,
  window,
  workspace,
  type TreeView,
} from 'vscode';
import type { OutputOf } from '../../contract/devam';
import type { TaskSummary } from '../../contract/summaries';
import type { LiveOverview, OwnerConnection } from '../connection/owner-connection';
import { coalesced } from '../ui/coalesced';
import { t } from '../ui/labels';
import type { ErrorReporter } from '../ui/notifications';
import { subjectOf, type Subject } from '../ui/subject';
import { projectNode, RunDetails, runNodes, TaskList, taskNode, type Node, type TaskNode } from './nodes';
import { treeItem } from './tree-items';

/** The least time between redraws. Each one restarts the last, so a stream of changes would otherwise never be drawn. */
const redrawMs = 400;

/** Ages are shown in minutes. */
const tickMs = 60_000;

/** The Tasks view: what needs the person, then Project > Task > Run > files or findings. */
export class TaskTree {
  private readonly changes = new EventEmitter<Node[] | undefined>();
  private readonly view: TreeView<Node>;
  private readonly listening: Disposable;
  /** The lists that have been opened, by the id of their parent row. */
  private readonly lists = new Map<string, TaskList>();
  private readonly details: RunDetails;
  /** The rows that stand for tasks, by id. The editor knows a row by its identity, so these are updated in place. */
  private readonly taskRows = new Map<string, { node: TaskNode; drawn: string }>();
  /** Which projects and tasks were last drawn, and in what order. */
  private outline = '';
  private steps: OutputOf<'words.pending'> = [];
  private readonly selections = new EventEmitter<void>();
  private selection: Subject | undefined;
  private toReveal: number | undefined;

  readonly onSelected = this.selections.event;

  constructor(
    private readonly devam: OwnerConnection,
    private readonly overview: LiveOverview,
    private readonly errors: ErrorReporter,
  ) {
    this.details = new RunDetails(devam);
    this.view = window.createTreeView('devam.tasks', {
      manageCheckboxStateManually: true,
      treeDataProvider: {
        onDidChangeTreeData: this.changes.event,
        getChildren: (node) => (node ? this.childrenOf(node) : this.roots()),
        getParent: (node) => node.parent,
        getTreeItem: treeItem,
      },
    });
    const tick = setInterval(() => this.view.visible && this.redrawAges(), tickMs);
    this.listening = Disposable.from(
      this.view,
      new Disposable(() => clearInterval(tick)),
      overview.onChange(() => this.refresh()),
      this.view.onDidChangeCheckboxState(({ items }) => {
        for (const [node, state] of items) {
          const command =
            state === TreeItemCheckboxState.Checked ? 'devam.tickFinding' : 'devam.untickFinding';
          void commands.executeCommand(command, node);
        }
      }),
      this.view.onDidChangeSelection(({ selection: [node] }) => {
        this.selection = node && 'task' in node ? subjectOf(node) : undefined;
        if (this.selection) this.selections.fire();
      }),
    );
  }

  /** The row that the person selected, while it is in sight. */
  get selected(): Subject | undefined {
    return this.view.visible ? this.selection : undefined;
  }

  /** Scrolls to a task and unfolds it. The selection is the person's alone, and no longer counts if they have moved on. */
  reveal(task: number): void {
    if (this.selection?.task !== task) this.selection = undefined;
    this.toReveal = this.view.visible ? task : undefined;
    this.errors.quietly(this.redraw());
  }

  showMore(list: string | undefined): void {
    if (list) this.lists.get(list)?.extend();
    this.errors.quietly(this.redraw());
  }

  dispose(): void {
    this.listening.dispose();
  }

  private refresh(): void {
    const { state } = this.devam;
    const count = this.needsYou().length;
    const trouble = !workspace.isTrusted
      ? t`This workspace is not trusted, so tasks can only be read here.`
      : state.kind === 'waiting' && t(state.error.text);
    // An empty tree shows a welcome view with the same text, which a message would hide.
    this.view.message = (this.projects().length > 0 && trouble) || undefined;
    this.view.badge = count > 0 ? { value: count, tooltip: t`Tasks that need you: ${count}` } : undefined;
    const known = state.kind === 'waiting' ? 'waiting' : this.overview.current ? 'ready' : undefined;
    void commands.executeCommand('setContext', 'devam.link', known);
    if (state.kind === 'connected') this.errors.quietly(this.redraw());
  }

  /**
   * Reads first, then redraws only the tasks that changed. While the editor redraws a part of the tree, it loses clicks on
   * the rows under it.
   */
  private readonly redraw = coalesced(async () => {
    const projects = this.projects();
    for (const [id, list] of this.lists) {
      if (!projects.some((node) => 'project' in node && node.project === list.project)) this.lists.delete(id);
    }
    // A list that cannot be read keeps its rows, and its project's row says why.
    await Promise.allSettled([...this.lists.values()].map((list) => list.read()));
    await this.details.refresh();
    this.steps = await this.devam.call('words.pending', {});

    const lists = [this.needsYou(), ...[...this.lists.values()].map(({ tasks }) => tasks)];
    const outline = JSON.stringify([projects, lists.map((tasks) => tasks.map(({ number }) => number))]);
    if (outline === this.outline) {
      const changed = this.updateTaskRows(lists.flat());
      this.revealAmong([...this.taskRows.values()].map(({ node }) => node));
      if (changed.length === 0) return;
      this.changes.fire(changed);
    } else {
      this.outline = outline;
      this.taskRows.clear();
      this.changes.fire(undefined);
    }
    await sleep(redrawMs);
  });

  /** Returns the rows that now show something else. */
  private updateTaskRows(tasks: TaskSummary[]): Node[] {
    const latest = new Map(tasks.map((task) => [task.number, task]));
    return [...this.taskRows.values()].flatMap((row) => {
      row.node.summary = latest.get(row.node.task) ?? row.node.summary;
      const drawn = this.contentOf(row.node);
      if (drawn === row.drawn) return [];
      row.drawn = drawn;
      return [row.node];
    });
  }

  private redrawAges(): void {
    const rows = [...this.taskRows.values()].map(({ node }) => node);
    const aging = rows.filter(
      ({ kind, summary }) => kind === 'need' || summary.runs.some(({ standing }) => standing === 'working'),
    );
    if (aging.length > 0) this.changes.fire(aging);
  }

  private remember(rows: TaskNode[]): TaskNode[] {
    for (const node of rows) this.taskRows.set(node.id, { node, drawn: this.contentOf(node) });
    return rows;
  }

  private contentOf({ task, summary }: TaskNode): string {
    return JSON.stringify([
      summary,
      this.details.findingsOf(task),
      this.steps.filter((step) => step.task === task),
    ]);
  }

  private needsYou(): TaskSummary[] {
    return this.overview.current?.needsYou ?? [];
  }

  private roots(): Node[] {
    this.devam.connect();
    const count = this.needsYou().length;
    return [...(count > 0 ? [{ kind: 'needs', id: 'needs', count } as const] : []), ...this.projects()];
  }

  /** This window's projects come first. Empty while no project has a task, which leaves room for the welcome view. */
  private projects(): Node[] {
    const here = new Set(this.devam.projects.values());
    const all = this.overview.current?.projects ?? [];
    const used = all.filter(({ current, history, problem }) => current + history > 0 || problem);
    if (used.length === 0) return [];
    return [
      ...all.filter(({ id }) => here.has(id)).map((project) => projectNode(project, true)),
      ...used.filter(({ id }) => !here.has(id)).map((project) => projectNode(project, false)),
    ];
  }

  private async childrenOf(node: Node): Promise<Node[]> {
    switch (node.kind) {
      case 'needs':
        return this.remember(this.needsYou().map((task) => taskNode('need', task, node)));
      case 'project': {
        const { id: project, problem, current, history } = node.summary;
        const rows: Node[] = await this.tasks(node, project, 'current', current);
        if (problem)
          rows.unshift({ kind: 'problem', id: `${node.id}/problem`, parent: node, project, problem });
        if (history > 0)
          rows.push({ kind: 'history', id: `${node.id}/history`, parent: node, project, count: history });
        return rows;
      }
      case 'history':
        return this.tasks(node, node.project, 'history', node.count);
      case 'task':
        return [
          ...runNodes(node.summary, node),
          ...this.steps
            .filter(({ task }) => task === node.task)
            .map(({ id, label }): Node => ({
              kind: 'step',
              id: `${node.id}/${id}`,
              parent: node,
              step: id,
              label,
            })),
        ];
      case 'run':
        return this.details.childrenOf(node);
      default:
        return [];
    }
  }

  private async tasks(
    parent: Node,
    project: string,
    part: 'current' | 'history',
    count: number,
  ): Promise<Node[]> {
    let list = this.lists.get(parent.id);
    if (!list) {
      list = new TaskList(this.devam, project, part);
      this.lists.set(parent.id, list);
      await Promise.allSettled([list.read()]);
    }
    const rows = this.remember(list.tasks.map((task) => taskNode('task', task, parent)));
    this.revealAmong(rows);
    const more: Node = { kind: 'more', id: `${parent.id}/more`, parent, list: parent.id };
    return list.isCut && rows.length < count ? [...rows, more] : rows;
  }

  private revealAmong(rows: Node[]): void {
    const row = rows.find((each) => each.kind === 'task' && each.task === this.toReveal);
    if (!row) return;
    this.toReveal = undefined;
    // VS Code can reveal a row only after `getChildren` has returned it.
    setImmediate(() => this.errors.quietly(this.view.reveal(row, { expand: true, select: false })));
  }
}
