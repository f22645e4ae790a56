import type { AgentSettings, AgentTraits, CustomAgent } from '../model/agent';
import { DevamError } from '../model/errors';
import { customAgentsOf } from './presets';

/** Every agent that these settings offer, in the order to show them. */
export function agentsOf(settings: AgentSettings): AgentTraits[] {
  return [
    { id: 'claude', name: 'Claude Code', resumes: true, reviews: true, takesMessages: 'signals' },
    { id: 'codex', name: 'Codex', resumes: true, reviews: true, takesMessages: 'signals' },
    ...customAgentsOf(settings).map(traitsOfCustom),
    { id: 'shell', name: 'Shell', resumes: false, reviews: false, takesMessages: 'notes' },
  ];
}

export function traitsOf(agentId: string, settings: AgentSettings): AgentTraits {
  const agents = agentsOf(settings);
  const traits = agents.find(({ id }) => id === agentId);
  if (traits) return traits;
  const known = agents.map(({ id }) => id).join(', ');
  throw new DevamError(
    'agent-missing',
    `There is no agent "${agentId}". Choose one of ${known}, or describe it in devam.customAgents.`,
  );
}

function traitsOfCustom(agent: CustomAgent): AgentTraits {
  return {
    id: agent.id,
    name: agent.name ?? agent.id,
    // Only a conversation that Devam named can be resumed by its exact id.
    resumes: agent.session !== undefined && agent.resume !== undefined,
    reviews: agent.readOnly !== undefined,
    takesMessages: 'blind',
  };
}
