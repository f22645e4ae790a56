import { l10n, workspace, type WorkspaceFolder } from 'vscode';
import { AgentSettings, settingsFrom } from '../../model/agent';
import { parse } from '../../model/errors';

export function agentSettings(folder: WorkspaceFolder): AgentSettings {
  const settings = workspace.getConfiguration('devam', folder);
  const given = settingsFrom((key) => settings.get(key));
  return parse(AgentSettings, given, l10n.t('A Devam setting of {0}', folder.name));
}
