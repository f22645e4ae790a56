import { window, workspace, type Disposable, type Uri } from 'vscode';
import type { Services } from '../services';

/** Tells the owner what the person has in front of them, and which files they change. It never opens the connection. */
export function reportPresence({ devam, terminals, errors }: Services): Disposable[] {
  const connected = () => devam.state.kind === 'connected';
  const report = () => {
    const { focused } = window.state;
    const watching = focused ? terminals.watched : undefined;
    if (connected()) errors.quietly(devam.call('caller.state', { focused, watching }));
  };
  const reportEdits = (files: readonly Uri[]) => {
    if (!connected() || !workspace.isTrusted) return;
    for (const { scheme, fsPath } of files) {
      if (scheme === 'file') errors.quietly(devam.call('caller.saved', { file: fsPath }));
    }
  };
  return [
    devam.onState(report),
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
