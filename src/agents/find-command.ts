import type { AgentSettings, Environment } from '../model/agent';
import { DevamError, messageOf } from '../model/errors';
import { findExecutable } from '../platform/find-executable';
import type { Command } from './adapter';
import { customAgentsOf } from './presets';
import { traitsOf } from './traits';

const packages = new Map([
  ['claude', '@anthropic-ai/claude-code'],
  ['codex', '@openai/codex'],
  ['gemini', '@google/gemini-cli'],
  ['opencode', 'opencode-ai'],
]);

/** The one way to find an agent, so that what is detected is what is launched. */
export async function findCommand(
  agentId: string,
  settings: AgentSettings,
  environment: Environment,
): Promise<Command> {
  const { name } = traitsOf(agentId, settings);
  const { program, args, setting } = wanted(agentId, settings, environment);
  const missing = (cause: string) => {
    const from = packages.get(agentId);
    const install = from ? `Install it with "npm install -g ${from}"` : 'Install it';
    return new DevamError(
      'agent-missing',
      `${name} cannot be started: ${cause} ${install}, or give its full path in the setting ${setting}.`,
    );
  };

  const found = await findExecutable(program, environment).catch((error: unknown) => {
    throw missing(messageOf(error));
  });
  if (found) return { file: found.file, args: [...found.args, ...args] };
  throw missing(
    /[/\\]/.test(program)
      ? `"${program}" is not the full path of an executable file.`
      : `"${program}" is not on your PATH.`,
  );
}

function wanted(agentId: string, settings: AgentSettings, environment: Environment) {
  const custom = customAgentsOf(settings).find(({ id }) => id === agentId);
  if (custom) return { program: custom.command, args: custom.arguments, setting: 'devam.customAgents' };
  const id = agentId === 'claude' || agentId === 'codex' ? agentId : 'shell';
  const ownShell = process.platform === 'win32' ? 'powershell' : environment.SHELL || '/bin/sh';
  return {
    program: settings[id].executable || (id === 'shell' ? ownShell : id),
    args: settings[id].arguments,
    setting: `devam.${id}.executable`,
  };
}
