import type { CustomAgent } from '../../model/agent';
import { acpAgent } from '../acp/definition';
import type { AgentDefinition } from '../definition';

export function customAgent(agent: CustomAgent): AgentDefinition {
  if (agent.protocol === 'acp')
    return acpAgent({
      id: agent.id,
      name: agent.name ?? agent.id,
      command: agent.command,
      arguments: agent.arguments,
      launch: ({ readOnly }) => ({ args: (readOnly && agent.readOnly) || [] }),
      review: agent.readOnly && {},
    });
  return {
    traits: {
      id: agent.id,
      name: agent.name ?? agent.id,
      // Only a conversation whose id Devam chose can be resumed by that id.
      resumes: agent.session !== undefined && agent.resume !== undefined,
      reviews: agent.readOnly !== undefined,
      takesMessages: 'blind',
    },
    program: { name: () => agent.command, arguments: agent.arguments },
    parts: ['text', 'file', 'image'],
    options: [],
    adapter: async () => (await import('./adapter')).customAdapter(agent),
  };
}
