import type { AgentSettings, CustomAgent } from '../model/agent';

const presets: CustomAgent[] = [
  {
    id: 'gemini',
    name: 'Gemini CLI',
    command: 'gemini',
    arguments: [],
    session: ['--session-id', '{id}'],
    prompt: ['--prompt-interactive={prompt}'],
    resume: ['--resume', '{id}'],
  },
  // OpenCode names its own conversations and tells only an unauthenticated port, so it cannot be resumed by id.
  { id: 'opencode', name: 'OpenCode', command: 'opencode', arguments: [], prompt: ['--prompt={prompt}'] },
];

const builtIn = ['claude', 'codex', 'shell'];

/** The agents that templates describe. The person's own replace a preset with the same id, but never a built-in. */
export function customAgentsOf(settings: AgentSettings): CustomAgent[] {
  const byId = new Map([...presets, ...settings.customAgents].map((agent) => [agent.id, agent]));
  return [...byId.values()].filter((agent) => !builtIn.includes(agent.id));
}
