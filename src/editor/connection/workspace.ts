import { window, workspace, type WorkspaceFolder } from 'vscode';
import { AgentSettings, settingsFrom } from '../../model/agent';
import { DevamError, parse } from '../../model/errors';
import { t } from '../ui/labels';
import { nothingToDo } from '../ui/notifications';

export function localFolders(): WorkspaceFolder[] {
  return (workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === 'file');
}

export function requireTrust(): void {
  if (workspace.isTrusted) return;
  throw new DevamError('untrusted', t`Devam starts no agent in a workspace that is not trusted.`);
}

/** Where the person is: the folder of the file in front, else the window's first. */
export function currentFolder(): string | undefined {
  const file = window.activeTextEditor?.document.uri;
  const folder = file?.scheme === 'file' ? workspace.getWorkspaceFolder(file) : undefined;
  return (folder ?? localFolders()[0])?.uri.fsPath;
}

export function requireFolder(folder = currentFolder()): string {
  const openFolder = { title: t`Open Folder`, command: 'vscode.openFolder' };
  return folder ?? nothingToDo(t`A task needs a folder to work in. Open one first.`, openFolder);
}

export function agentSettings(folder: WorkspaceFolder): AgentSettings {
  const settings = workspace.getConfiguration('devam', folder);
  // Only these can be an agent's. The editor answers for `notifications.executable` with `false` if `notifications` is.
  const groups = Object.keys(settings).filter((key) => typeof settings[key] === 'object');
  const given = settingsFrom((key) => settings.get(key), groups);
  return parse(AgentSettings, given, t`A Devam setting of ${folder.name}`);
}
