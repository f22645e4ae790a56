import type { ExtensionContext, LogOutputChannel } from 'vscode';
import type { ActiveTask } from './active-task';
import type { LiveOverview } from './connection/live-overview';
import type { OwnerConnection } from './connection/owner-connection';
import type { TaskPages } from './task-page/task-pages';
import type { Terminals } from './terminals/terminals';
import type { TaskTree } from './tree/task-tree';
import type { ErrorReporter } from './ui/notifications';
import type { WindowState } from './ui/window-state';

/** What lives as long as the window does. Every command and feature is handed this. */
export interface Services {
  context: ExtensionContext;
  log: LogOutputChannel;
  errors: ErrorReporter;
  windowState: WindowState;
  devam: OwnerConnection;
  overview: LiveOverview;
  terminals: Terminals;
  tree: TaskTree;
  taskPages: TaskPages;
  activeTask: ActiveTask;
}
