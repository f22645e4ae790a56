import { setTimeout as sleep } from 'node:timers/promises';
import {
  commands,
  DataTransferItem,
  Disposable,
  EventEmitter,
  TreeItemCheckboxState,
  window,
  workspace,
  type TreeDragAndDropController,
  type TreeView,
} from 'vscode';
import type { LiveOverview, TaskChanges } from '../connection/live-overview';
import type { OwnerConnection } from '../connection/owner-connection';
import { coalesced } from '../ui/coalesced';
import { t } from '../ui/labels';
import type { ErrorReporter } from '../ui/notifications';
import { subjectOf, type Subject } from '../ui/subject';
import { Nodes, type Node, type NodeOf } from './nodes';
import { RowCommands } from './row-commands';
import { checkBadges } from './task-items';
import { treeItem } from './tree-items';

/** The least time between redraws. Each one restarts the last, so a stream of changes would otherwise never be drawn. */
const redrawMs = 400;

/** Ages are shown in minutes. */
const tickMs = 60_000;

/** A row that the editor has, and how it looked. The editor knows a node by its identity, so it is updated in place. */
interface Drawn {
  node: Node;
  look: string;
}

/** The Tasks view. It redraws only the rows that look different. */
export class TaskTree {
  private readonly changes = new EventEmitter<Node[] | undefined>();
  private readonly selections = new EventEmitter<void>();
  private readonly view: TreeView<Node>;
  private readonly listening: Disposable;
  private readonly nodes: Nodes;
  /** By parent. This object stands for the root. */
  private readonly drawn = new WeakMap<Node | TaskTree, Drawn[]>();
  /** Since the last redraw. */
  private changed: TaskChanges;
  private selection: Subject | undefined;
  private toReveal: number | undefined;
  private link: string | undefined;

  readonly onSelected = this.selections.event;

  constructor(
    private readonly devam: OwnerConnection,
    private readonly overview: LiveOverview,
    private readonly errors: ErrorReporter,
  ) {
    this.nodes = new Nodes(devam, overview);
    const rowCommands = new RowCommands();
    this.view = window.createTreeView('devam.tasks', {
      manageCheckboxStateManually: true,
      dragAndDropController: this.backlogOrder(),
      treeDataProvider: {
        onDidChangeTreeData: this.changes.event,
        getChildren: (parent) => this.draw(parent),
        getParent: (node) => node.parent,
        getTreeItem: (node) => rowCommands.bind(treeItem(node)),
      },
    });
    const tick = setInterval(() => this.redrawSoon(), tickMs);
    this.listening = Disposable.from(
      this.view,
      rowCommands,
      { dispose: () => clearInterval(tick) },
      window.registerFileDecorationProvider(checkBadges),
      overview.onChange((changes) => {
        if (!changes) this.changed = undefined;
        for (const [number, task] of changes ?? []) this.changed?.set(number, task);
        this.showState();
      }),
      this.view.onDidChangeVisibility(() => this.redrawSoon()),
      this.view.onDidChangeCheckboxState(({ items }) => {
        for (const [node, state] of items) {
          const isTicked = state === TreeItemCheckboxState.Checked;
          void commands.executeCommand(isTicked ? 'devam.tickFinding' : 'devam.untickFinding', node);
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
    this.redrawSoon();
  }

  async showMore({ project, part }: Subject): Promise<void> {
    if (project && part) await (await this.nodes.lists.get(project, part)).extend();
    this.redrawSoon();
  }

  dispose(): void {
    this.listening.dispose();
  }

  private showState(): void {
    const { state } = this.devam;
    const count = this.overview.current?.needsYou.length ?? 0;
    const trouble = !workspace.isTrusted
      ? t`This workspace is not trusted, so tasks can only be read here.`
      : state.kind === 'waiting' && t(state.error.text);
    // An empty tree shows a welcome view with the same text, which a message would hide.
    const message = (this.nodes.roots().length > 0 && trouble) || undefined;
    if (message !== this.view.message) this.view.message = message;
    this.view.badge = count > 0 ? { value: count, tooltip: t`Tasks that need you: ${count}` } : undefined;
    const link = state.kind === 'waiting' ? 'waiting' : this.overview.current && 'ready';
    if (link !== this.link) void commands.executeCommand('setContext', 'devam.link', link);
    this.link = link;
    this.redrawSoon();
  }

  /** A hidden view reads nothing. It catches up when it is shown. */
  private redrawSoon(): void {
    if (this.view.visible && this.devam.state.kind === 'connected') this.errors.quietly(this.redraw());
  }

  private readonly redraw = coalesced(async () => {
    const { changed } = this;
    this.changed = new Map();
    await this.nodes.refresh(changed);
    const outdated = await this.outdatedUnder(undefined);
    if (outdated.length === 0) return;
    for (const node of outdated) this.drawn.delete(node ?? this);
    this.changes.fire(outdated.every((node) => node !== undefined) ? outdated : undefined);
    await sleep(redrawMs);
  });

  private async draw(parent: Node | undefined): Promise<Node[]> {
    this.devam.connect();
    const children = await this.nodes.childrenOf(parent);
    const rows = children.map((node) => ({ node, look: lookOf(node) }));
    this.drawn.set(parent ?? this, rows);
    for (const node of children) this.revealIfWanted(node);
    // What changed while these were read has been compared with the rows before them.
    this.redrawSoon();
    return children;
  }

  /** The topmost rows that look different or have other children. `undefined` stands for the root. */
  private async outdatedUnder(parent: Node | undefined): Promise<(Node | undefined)[]> {
    const rows = this.drawn.get(parent ?? this);
    if (!rows) return [];
    const latest = await this.nodes.childrenOf(parent).catch(() => rows.map(({ node }) => node));
    if (latest.length !== rows.length || rows.some(({ node }, at) => node.id !== latest[at]?.id))
      return [parent];
    const outdated = rows.map(async (row, at) => {
      const look = lookOf(Object.assign(row.node, latest[at]));
      this.revealIfWanted(row.node);
      if (look === row.look) return this.outdatedUnder(row.node);
      row.look = look;
      return [row.node];
    });
    return (await Promise.all(outdated)).flat();
  }

  private revealIfWanted(node: Node): void {
    if (node.kind !== 'task' || node.task !== this.toReveal) return;
    this.toReveal = undefined;
    // VS Code can reveal a row only after `getChildren` has returned it.
    setImmediate(() => this.errors.quietly(this.view.reveal(node, { expand: true, select: false })));
  }

  /** A task of the backlog that is dropped on another takes its place. */
  private backlogOrder(): TreeDragAndDropController<Node> {
    const type = 'application/vnd.code.tree.devam.tasks';
    const isInBacklog = (node: Node | undefined): node is NodeOf<'task'> =>
      node?.parent?.kind === 'group' && node.parent.part === 'backlog' && node.kind === 'task';
    return {
      dragMimeTypes: [],
      dropMimeTypes: [type],
      handleDrag: (nodes, transfer) => transfer.set(type, new DataTransferItem(nodes)),
      handleDrop(target, transfer) {
        const [dragged] = (transfer.get(type)?.value ?? []) as Node[];
        if (isInBacklog(dragged) && isInBacklog(target))
          void commands.executeCommand('devam.moveUp', { task: dragged.task, onto: target.task });
      },
    };
  }
}

function lookOf(node: Node): string {
  return JSON.stringify(treeItem(node));
}
