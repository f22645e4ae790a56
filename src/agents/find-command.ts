import fs from 'node:fs/promises';
import path from 'node:path';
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

  const onPath = await findExecutable(program, environment).catch((error: unknown) => {
    throw missing(messageOf(error));
  });
  const found = onPath ?? (program === 'claude' ? await claudeInExtension(environment) : undefined);
  if (found) return { file: found.file, args: [...found.args, ...args] };
  throw missing(
    /[/\\]/.test(program)
      ? `"${program}" is not the full path of an executable file.`
      : `"${program}" is not on your PATH.`,
  );
}

/** Where editors keep their extensions, under the home folder. */
const editorFolders = [
  '.vscode',
  '.vscode-server',
  '.vscode-insiders',
  '.vscode-server-insiders',
  '.vscode-oss',
  '.cursor',
  '.cursor-server',
  '.windsurf',
  '.local/share/code-server',
];

/** Anthropic's own extension carries a Claude Code that it does not put on the PATH. This finds the newest. */
async function claudeInExtension(environment: Environment) {
  const home = process.platform === 'win32' ? environment.USERPROFILE : environment.HOME;
  if (!home) return undefined;
  const installed: string[] = [];
  for (const folder of editorFolders.map((editor) => path.join(home, editor, 'extensions'))) {
    const names = await fs.readdir(folder).catch(() => []);
    const copies = names.filter((name) => /^anthropic\.claude-code-\d/.test(name));
    installed.push(...copies.map((name) => path.join(folder, name)));
  }
  installed.sort((a, b) => path.basename(b).localeCompare(path.basename(a), 'en', { numeric: true }));
  for (const extension of installed) {
    const found = await findExecutable(path.join(extension, 'resources/native-binary/claude'), environment);
    if (found) return found;
  }
  return undefined;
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
