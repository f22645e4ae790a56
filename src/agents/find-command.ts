import { joined, msg, type Text } from '../i18n/phrase';
import { programSettings, type AgentSettings, type Environment } from '../model/agent';
import { DevamError, textOf } from '../model/errors';
import { findExecutable } from '../platform/find-executable';
import type { Command } from './adapter';
import { definitionOf } from './traits';

/** The one way to find an agent, so that what is detected is what is launched. */
export async function findCommand(
  agentId: string,
  settings: AgentSettings,
  environment: Environment,
): Promise<Command> {
  const { traits, program } = definitionOf(agentId, settings);
  const own = programSettings(settings, agentId);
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
