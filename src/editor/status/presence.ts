import { window, workspace, type Disposable } from 'vscode';
import type { Services } from '../services';

/** Tells the owner what the person has in front of them, and which files they save. It never wakes the link. */
export function reportPresence({ devam, terminals, errors }: Services): Disposable[] {
  const connected = () => devam.state.kind === 'connected';
  const report = () => {
    const { focused } = window.state;
    const watching = focused ? terminals.watched : undefined;
    if (connected()) errors.quietly(devam.call('caller.state', { focused, watching }));
  };
  return [
    devam.onState(report),
    terminals.onAttention(report),
    window.onDidChangeWindowState(report),
    workspace.onDidSaveTextDocument(({ uri }) => {
      if (connected() && workspace.isTrusted && uri.scheme === 'file') {
        errors.quietly(devam.call('caller.saved', { file: uri.fsPath }));
      }
    }),
  ];
}
