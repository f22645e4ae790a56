import { Disposable, TabInputText, TabInputTextDiff, TextEditorSelectionChangeKind, window } from 'vscode';
import { changeAt } from './documents/change-files';
import { diffIn } from './documents/diff-tabs';
import { pageSubject } from './documents/text-pages';
import type { TaskPages } from './task-page/task-pages';
import type { Terminals } from './terminals/terminals';
import type { TaskTree } from './tree/task-tree';
import type { Subject } from './ui/subject';
import type { WindowState } from './ui/window-state';

/** What the person may be looking at. */
interface InSight {
  /** The active terminal, if it is Devam's. It may be in a closed panel. `focused` is absent when its program does not tell. */
  terminal?: { subject: Subject; focused: boolean | undefined };
  /** The active editor tab, if it shows a task's page, diff or record. */
  tab?: Subject;
  /** The tree row that the person selected. Devam never selects one. */
  row?: Subject;
  lastUsed?: 'terminal' | 'tab' | 'row';
}

/** What a command with no argument is about. Undefined when that is in doubt, and the person must be asked. */
export function activeSubject({ terminal, tab, row, lastUsed }: InSight): Subject | undefined {
  const agree = (...subjects: (Subject | undefined)[]) =>
    new Set(subjects.flatMap((subject) => subject?.task ?? [])).size === 1;

  if (lastUsed === 'terminal' && terminal && terminal.focused !== false) {
    return terminal.focused || agree(terminal.subject, tab, row) ? terminal.subject : undefined;
  }
  // A click into a terminal that does not report its focus goes unnoticed, and so does one into the active tab.
  const last = lastUsed === 'tab' ? tab : lastUsed === 'row' ? row : undefined;
  if (last) return terminal?.focused === false || agree(last, terminal?.subject) ? last : undefined;
  return agree(tab, terminal?.subject, row) ? tab : undefined;
}

interface Views {
  terminals: Terminals;
  tree: TaskTree;
  taskPages: TaskPages;
  windowState: WindowState;
}

/** Follows the person between terminals, tabs and the tree. VS Code has no API for where the keyboard is. */
export class ActiveTask {
  private lastUsed: InSight['lastUsed'];
  private moves = 0;
  private readonly listening: Disposable;

  constructor(private readonly views: Views) {
    const { tabGroups } = window;
    let activeTab = tabGroups.activeTabGroup.activeTab;
    const tabsChanged = () => {
      if (activeTab !== tabGroups.activeTabGroup.activeTab) this.moved('tab');
      activeTab = tabGroups.activeTabGroup.activeTab;
    };
    this.listening = Disposable.from(
      views.terminals.onUsed(() => (this.lastUsed = 'terminal')),
      views.terminals.onSwitched(() => this.moved('terminal')),
      views.tree.onSelected(() => (this.lastUsed = 'row')),
      tabGroups.onDidChangeTabs(tabsChanged),
      tabGroups.onDidChangeTabGroups(tabsChanged),
      window.onDidChangeTextEditorSelection(({ kind }) => {
        const { Keyboard, Mouse } = TextEditorSelectionChangeKind;
        if (kind === Keyboard || kind === Mouse) this.moved('tab');
      }),
    );
  }

  get inSight(): InSight {
    const { active } = this.views.terminals;
    return {
      terminal: active && { subject: active.address, focused: active.focused },
      tab: this.tabSubject(),
      row: this.views.tree.selected,
      lastUsed: this.lastUsed,
    };
  }

  /** The person has turned to something else, or has given another command. */
  moved(to = this.lastUsed): void {
    this.lastUsed = to;
    this.moves++;
  }

  /** Returns a way to ask whether the person has moved since now. */
  watch(): () => boolean {
    const { moves } = this;
    return () => this.moves !== moves;
  }

  dispose(): void {
    this.listening.dispose();
  }

  private tabSubject(): Subject | undefined {
    const { taskPages, windowState } = this.views;
    if (taskPages.activeTask) return { task: taskPages.activeTask };
    const tab = window.tabGroups.activeTabGroup.activeTab;
    if (!tab) return undefined;
    const { input } = tab;
    const uri =
      input instanceof TabInputTextDiff ? input.modified : input instanceof TabInputText && input.uri;
    if (!uri) return diffIn(tab, windowState);
    const side = changeAt(uri);
    return side ? { task: side.task, run: side.run } : pageSubject(uri);
  }
}
