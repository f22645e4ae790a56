import type { CustomAgent } from '../../model/agent';
import type { AgentDefinition } from '../definition';

/** Agents that are described by templates, as the person's own are. */
export const presets: (CustomAgent & { package: string })[] = [
  {
    id: 'gemini',
    name: 'Gemini CLI',
    command: 'gemini',
    package: '@google/gemini-cli',
    arguments: [],
    session: ['--session-id', '{id}'],
    prompt: ['--prompt-interactive={prompt}'],
    resume: ['--resume', '{id}'],
  },
  // OpenCode chooses its own conversation ids and tells them only to an unauthenticated port, so it is not resumed.
  {
    id: 'opencode',
    name: 'OpenCode',
    command: 'opencode',
    package: 'opencode-ai',
    arguments: [],
    prompt: ['--prompt={prompt}'],
  },
];

export function customAgent(agent: CustomAgent & { package?: string }): AgentDefinition {
  return {
    traits: {
      id: agent.id,
      name: agent.name ?? agent.id,
      // Only a conversation whose id Devam chose can be resumed by that id.
      resumes: agent.session !== undefined && agent.resume !== undefined,
      reviews: agent.readOnly !== undefined,
      takesMessages: 'blind',
    },
    program: { name: () => agent.command, package: agent.package, arguments: agent.arguments },
    parts: ['text', 'file', 'image'],
    options: [],
    adapter: async () => (await import('./adapter')).customAdapter(agent),
  };
}
