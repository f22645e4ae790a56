import { joined, msg, type Text } from '../i18n/phrase';
import {
  programSettings,
  type AgentOffer,
  type AgentSettings,
  type AgentTraits,
  type Environment,
} from '../model/agent';
import { DevamError, textOf } from '../model/errors';
import { findExecutable } from '../platform/find-executable';
import { copilot } from './acp/copilot';
import { gemini } from './acp/gemini';
import { openCode } from './acp/opencode';
import { qwen } from './acp/qwen';
import type { Command } from './adapter';
import { claudeCode } from './claude/definition';
import { codex } from './codex/definition';
import { customAgent } from './custom/definition';
import type { AgentDefinition, Place } from './definition';
import { shell } from './shell/definition';

/** In the order to show them. A new one is added here. */
export const builtInAgents: AgentDefinition[] = [claudeCode, codex, gemini, openCode, qwen, copilot];

/** A custom agent with one of these ids is ignored. With that of any other built-in agent, it takes its place. */
const reserved = [claudeCode, codex, shell].map(({ traits }) => traits.id);

function definitionsOf({ customAgents }: AgentSettings): AgentDefinition[] {
  const custom = customAgents.filter(({ id }) => !reserved.includes(id)).map(customAgent);
  return [...new Map([...builtInAgents, ...custom, shell].map((each) => [each.traits.id, each])).values()];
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

/** The one way to find an agent, so that what is detected is what is launched. */
export async function findCommand(
  agentId: string,
  settings: AgentSettings,
  environment: Environment,
): Promise<Command> {
  const { traits, program } = definitionOf(agentId, settings);
  const own = program.arguments ? undefined : programSettings(settings, agentId);
  const name = own?.executable || program.name(environment);
  const missing = (cause: Text) => {
    const setting = own ? `devam.${agentId}.executable` : 'devam.customAgents';
    const advice = program.package
      ? msg`Install it with "npm install -g ${program.package}", or give its full path in the setting ${setting}.`
      : msg`Install it, or give its full path in the setting ${setting}.`;
    return new DevamError('agent-missing', joined([msg`${traits.name} cannot be started:`, cause, advice]));
  };

  const onPath = await findExecutable(name, environment).catch((error: unknown) => {
    throw missing(textOf(error));
  });
  const found = onPath ?? (own?.executable ? undefined : await program.findElsewhere?.(environment));
  if (found)
    return { file: found.file, args: [...found.args, ...(own?.arguments ?? program.arguments ?? [])] };
  throw missing(
    /[/\\]/.test(name)
      ? msg`"${name}" is not the full path of an executable file.`
      : msg`"${name}" is not on your PATH.`,
  );
}

export async function logInCommand(
  agentId: string,
  settings: AgentSettings,
  place: Omit<Place, 'command'>,
): Promise<Command> {
  const command = await findCommand(agentId, settings, place.environment);
  return (await definitionOf(agentId, settings).logIn?.({ ...place, command })) ?? command;
}

/** Asking starts the agent, and completion asks at each keystroke. */
const offerKeptMs = 60_000;
const offers = new Map<string, Promise<AgentOffer>>();

/** An agent's models and commands. The lists are empty if it has none, or does not answer. */
export async function offerOf(
  agentId: string,
  settings: AgentSettings,
  { directory, environment, fresh }: { directory: string; environment: Environment; fresh?: boolean },
): Promise<AgentOffer> {
  const none = { models: [], commands: [] };
  const command = await findCommand(agentId, settings, environment);
  const key = JSON.stringify([agentId, command, directory]);
  const kept = offers.get(key);
  if (kept && !fresh) return kept;
  const asked = definitionOf(agentId, settings).inspect?.({ command, directory, environment });
  const offer = asked?.catch(() => none) ?? Promise.resolve(none);
  offers.set(key, offer);
  setTimeout(() => offers.delete(key), offerKeptMs).unref();
  return offer;
}
