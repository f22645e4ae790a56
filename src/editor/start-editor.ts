import type { ExtensionContext, LogOutputChannel } from 'vscode';
import type { Home } from '../platform/home';
import { showNotices } from './attention/notices';
import { reportPresence } from './attention/presence';
import { showStatus } from './attention/status-bar';
import { serveChanges } from './diffs/change-file-system';
import { refreshLauncher } from './command-line';
import { registerCommands } from './commands/command-table';
import { errorReporter } from './commands/error-reporter';
import { Link } from './connection/link';
import { LiveOverview } from './connection/live-overview';
import { showFindings } from './findings/finding-threads';
import { startHistory } from './history/history';
import { Memory } from './memory';
import { servePages } from './pages/pages';
import { startPhone } from './phone/phone';
import { offerRelinks } from './projects/relink';
import { offerProblemActions } from './selection/problem-actions';
import type { Services } from './services';
import { TaskPages } from './task-page/task-pages';
import { actForPage } from './tasks/act-for-page';
import { Terminals } from './terminals/terminals';
import { TaskTree } from './tree/task-tree';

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
  const memory = new Memory(context, log);
  const devam = new Link({ home, storage: context.storageUri?.fsPath, claim, errors, log });
  const overview = new LiveOverview(devam, errors);
  const terminals = new Terminals(devam, memory, errors);
  const tree = new TaskTree(devam, overview, errors);
  const taskPages = new TaskPages({
    context,
    devam,
    memory,
    act: (task, asked) => actForPage(services, task, asked),
  });
  const services: Services = { context, log, errors, memory, devam, overview, terminals, tree, taskPages };

  context.subscriptions.push(
    devam,
    terminals,
    tree,
    taskPages,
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
      startHistory,
      startPhone,
    ].flatMap((feature) => feature(services)),
    devam.onProject(({ folder, project }) => {
      if (project.current + project.history > 0) memory.markUsed(folder);
    }),
  );

  if (memory.wasUsed()) devam.wake();
  errors.quietly(terminals.restore());
  errors.quietly(refreshLauncher(context));
  return () => devam.dispose();
}
