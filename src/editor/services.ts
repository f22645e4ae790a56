import type { ExtensionContext, LogOutputChannel } from 'vscode';
import type { ErrorReporter } from './commands/error-reporter';
import type { Link } from './connection/link';
import type { LiveOverview } from './connection/live-overview';
import type { Memory } from './memory';
import type { TaskPages } from './task-page/task-pages';
import type { Terminals } from './terminals/terminals';
import type { TaskTree } from './tree/task-tree';

/** What lives as long as the window does. Every command and feature is handed this. */
export interface Services {
  context: ExtensionContext;
  log: LogOutputChannel;
  errors: ErrorReporter;
  memory: Memory;
  devam: Link;
  overview: LiveOverview;
  terminals: Terminals;
  tree: TaskTree;
  taskPages: TaskPages;
}
