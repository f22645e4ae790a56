import { l10n, ThemeIcon, type QuickPickItem } from 'vscode';
import type { AgentSummary } from '../../contract/summaries';
import { inertLine } from '../text/inert';

/**
 * The agents that were found, the default first. A default that is missing stays in the list to say why. It stays
 * first when only the shell is left, which would take a prompt and do nothing with it.
 */
export function offeredAgents(agents: AgentSummary[]): AgentSummary[] {
  const found = agents.filter(({ problem }) => !problem);
  const missing = agents.slice(0, 1).filter(({ problem }) => problem);
  const [working, notes] = [found.filter(takesPrompts), found.filter((agent) => !takesPrompts(agent))];
  return missing.length > 0 ? [...working, ...missing, ...notes] : found;
}

export function takesPrompts(agent: AgentSummary): boolean {
  return agent.takesMessages !== 'notes';
}

export function agentRow(agent: AgentSummary): QuickPickItem & { agent: AgentSummary } {
  const label = inertLine(agent.name);
  if (agent.problem) {
    return { agent, label, iconPath: new ThemeIcon('warning'), detail: inertLine(agent.problem, 300) };
  }
  return takesPrompts(agent)
    ? { agent, label, iconPath: new ThemeIcon('sparkle') }
    : {
        agent,
        label,
        iconPath: new ThemeIcon('terminal'),
        description: l10n.t('your own work, with its diff'),
      };
}
