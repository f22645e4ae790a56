import { l10n, workspace, type WorkspaceFolder } from 'vscode';
import { AgentSettings } from '../../model/agent';
import { parse } from '../../model/errors';

export function agentSettings(folder: WorkspaceFolder): AgentSettings {
  const settings = workspace.getConfiguration('devam', folder);
  // An emptied text box in the Settings editor means "not set".
  const read = (key: string): unknown => settings.get(key) || undefined;
  const builtIn = (id: string) => ({
    executable: read(`${id}.executable`),
    arguments: read(`${id}.arguments`),
  });
  return parse(
    AgentSettings,
    {
      defaultAgent: read('defaultAgent'),
      claude: builtIn('claude'),
      codex: builtIn('codex'),
      shell: builtIn('shell'),
      customAgents: read('customAgents'),
      worktreeSetup: read('worktreeSetup'),
    },
    l10n.t('A Devam setting of {0}', folder.name),
  );
}
