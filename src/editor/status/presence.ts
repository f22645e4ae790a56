import { window, workspace, type Disposable, type Uri } from 'vscode';
import { realPath } from '../../platform/paths';
import type { Services } from '../services';

/** Tells the owner what the person has in front of them, and which files they change. It never opens the connection. */
export function reportPresence({ devam, terminals, taskPages, overview, errors }: Services): Disposable[] {
  const connected = () => devam.state.kind === 'connected';
  const watchedConversation = () => {
    const task = taskPages.activeTask;
    const run = overview.liveRun(task);
    return task && run?.conversation ? { task, run: run.number } : undefined;
  };
  let reported: string | undefined;
  const report = () => {
    const { focused } = window.state;
    const state = { focused, watching: focused ? (watchedConversation() ?? terminals.watched) : undefined };
    const current = connected() ? JSON.stringify(state) : undefined;
    if (current && current !== reported) errors.quietly(devam.call('caller.state', state));
    reported = current;
  };
  const reportEdits = (files: readonly Uri[]) => {
    if (!connected() || !workspace.isTrusted) return;
    for (const { scheme, fsPath } of files) {
      if (scheme === 'file') errors.quietly(devam.call('caller.saved', { file: realPath(fsPath) }));
    }
  };
  return [
    overview.onChange(report),
    window.tabGroups.onDidChangeTabs(report),
    window.tabGroups.onDidChangeTabGroups(report),
    terminals.onAttention(report),
    window.onDidChangeWindowState(report),
    workspace.onDidSaveTextDocument(({ uri }) => reportEdits([uri])),
    workspace.onDidCreateFiles(({ files }) => reportEdits(files)),
    workspace.onDidDeleteFiles(({ files }) => reportEdits(files)),
    workspace.onDidRenameFiles(({ files }) =>
      reportEdits(files.flatMap(({ oldUri, newUri }) => [oldUri, newUri])),
    ),
  ];
}
