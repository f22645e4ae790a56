import type { ExtensionContext, LogOutputChannel } from 'vscode';
import type { Home } from '../platform/paths';
import { ActiveTask } from './active-task';
import { supplyChatTokens } from './commands/chat';
import { refreshLauncher } from './commands/command-line';
import { registerCommands } from './commands/command-table';
import { offerImports } from './commands/import-sessions';
import { offerProjectMemory } from './commands/memory';
import { offerProfiles } from './commands/start-task';
import { offerRelinks } from './commands/projects';
import { offerProblemActions } from './commands/selection';
import { actForPage } from './commands/task-page-actions';
import { callForPage } from './commands/task-page-calls';
import { supplyGitHubTokens } from './connection/github-log-in';
import { LiveOverview } from './connection/live-overview';
import { OwnerConnection } from './connection/owner-connection';
import { serveChanges } from './documents/change-files';
import { showFindings } from './documents/finding-threads';
import { servePages } from './documents/text-pages';
import type { Services } from './services';
import { showNotices } from './status/notices';
import { reportPresence } from './status/presence';
import { showStatus } from './status/status-bar';
import { TaskPages } from './task-page/task-pages';
import { Terminals } from './terminals/terminals';
import { TaskTree } from './tree/task-tree';
import { errorReporter } from './ui/notifications';
import { WindowState } from './ui/window-state';

interface Host {
  context: ExtensionContext;
  home: Home;
  log: LogOutputChannel;
  /** Makes this window the owner, if no other is. */
  claim: () => Promise<void>;
}

/** Puts Devam into one window. Nothing connects until it is used there. Returns the way to disconnect. */
export function startEditor({ context, home, log, claim }: Host): () => void {
  const errors = errorReporter(log);
  const windowState = new WindowState(context, log);
  const devam = new OwnerConnection({ home, storage: context.storageUri?.fsPath, claim, errors, log });
  const overview = new LiveOverview(devam, errors);
  const terminals = new Terminals(devam, windowState, errors);
  const tree = new TaskTree(devam, overview, errors);
  const taskPages = new TaskPages({
    context,
    devam,
    windowState,
    call: (name, input) => callForPage(services, name, input),
    act: (task, asked) => actForPage(services, task, asked),
  });
  const activeTask = new ActiveTask({ terminals, tree, taskPages, windowState });
  const services: Services = {
    activeTask,
    context,
    log,
    errors,
    windowState,
    devam,
    overview,
    terminals,
    tree,
    taskPages,
  };

  context.subscriptions.push(
    devam,
    terminals,
    tree,
    taskPages,
    activeTask,
    ...[
      registerCommands,
      serveChanges,
      showFindings,
      offerProblemActions,
      servePages,
      showStatus,
      showNotices,
      reportPresence,
      offerRelinks,
      offerImports,
      offerProjectMemory,
      offerProfiles,
      supplyChatTokens,
      supplyGitHubTokens,
    ].flatMap((feature) => feature(services)),
    devam.onProject(({ folder, project }) => {
      if (project.current + project.history > 0) windowState.markUsed(folder);
    }),
  );

  if (windowState.wasUsed()) devam.connect();
  errors.quietly(terminals.restore());
  errors.quietly(refreshLauncher(context));
  return () => devam.dispose();
}
