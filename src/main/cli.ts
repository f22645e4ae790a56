import path from 'node:path';
import { version } from '../../package.json';
import { readClaudeArguments } from '../agents/claude/invocation';
import { readCodexArguments } from '../agents/codex/invocation';
import { runAgent } from '../channels/cli/commands/agents';
import { Shell, type Installation, type TerminalAgent } from '../channels/cli/shell';
import { findHome, loadBundle } from '../platform/paths';
import type * as OwnerModule from './owner';
import { startInBackground, stopInBackground } from './owning/background';

const home = findHome();

// Named here, as the registry of agents takes longer to load than these commands may add to an agent's start.
const agents = [
  { id: 'claude', name: 'Claude Code', read: readClaudeArguments },
  { id: 'codex', name: 'Codex', read: readCodexArguments },
].map((agent): TerminalAgent => ({
  ...agent,
  async find(environment) {
    const [{ findCommand }, { AgentSettings }] = await Promise.all([
      import('../agents/registry'),
      import('../model/agent'),
    ]);
    return findCommand(agent.id, AgentSettings.parse({}), environment);
  },
}));

const installation: Installation = {
  home,
  version,
  agents,
  vsix: path.join(__dirname, '../devam.vsix'),
  serve: (options) =>
    (loadBundle('owner.js') as typeof OwnerModule).serve({ ...options, home, dist: __dirname }),
  background: { start: () => startInBackground(home, __filename), stop: () => stopInBackground(home) },
};

async function main([command, ...args]: string[]): Promise<void> {
  const agent = agents.find(({ id }) => id === command);
  if (!agent)
    return (await import('../channels/cli/command-line')).runCommandLine(process.argv, installation, process);

  const shell = new Shell(installation, process, () => false);
  process.exitCode = await runAgent(shell, agent, args).catch((error: unknown) => shell.report(error));
  await shell.close();
}

void main(process.argv.slice(2));
