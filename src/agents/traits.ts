import { msg } from '../i18n/phrase';
import type { AgentSettings, AgentTraits } from '../model/agent';
import { DevamError } from '../model/errors';
import { claudeCode } from './claude/definition';
import { codex } from './codex/definition';
import { customAgent, presets } from './custom/definition';
import type { AgentDefinition } from './definition';
import { shell } from './shell/definition';

/** The agents with an adapter of their own, in the order to show them. A new one is added here. */
export const builtInAgents: AgentDefinition[] = [claudeCode, codex];

/** Every agent that these settings offer. A custom agent replaces a preset with the same id, but never a built-in one. */
function definitionsOf({ customAgents }: AgentSettings): AgentDefinition[] {
  const described = new Map([...presets, ...customAgents].map((agent) => [agent.id, agent]));
  for (const { traits } of [...builtInAgents, shell]) described.delete(traits.id);
  return [...builtInAgents, ...[...described.values()].map(customAgent), shell];
}

export function agentsOf(settings: AgentSettings): AgentTraits[] {
  return definitionsOf(settings).map(({ traits }) => traits);
}

export function definitionOf(
  id: string,
  settings: AgentSettings,
  code: DevamError['code'] = 'agent-missing',
): AgentDefinition {
  const definitions = definitionsOf(settings);
  const definition = definitions.find(({ traits }) => traits.id === id);
  if (definition) return definition;
  const known = definitions.map(({ traits }) => traits.id).join(', ');
  throw new DevamError(
    code,
    msg`There is no agent "${id}". Use one of ${known}, or add it to devam.customAgents.`,
  );
}
