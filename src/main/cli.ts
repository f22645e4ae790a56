import path from 'node:path';
import { version } from '../../package.json';
import { builtInAgents, findCommand } from '../agents/registry';
import { runCommandLine } from '../channels/cli/command-line';
import type { TerminalAgent } from '../channels/cli/shell';
import { AgentSettings } from '../model/agent';
import { findHome, loadBundle } from '../platform/paths';
import type * as OwnerModule from './owner';
import { startInBackground, stopInBackground } from './owning/background';

const home = findHome();

const agents = builtInAgents
  .filter((agent) => 'readArguments' in agent)
  .map((agent): TerminalAgent => ({
    ...agent.traits,
    read: (args) => agent.readArguments?.(args) ?? { kind: 'bare' },
    find: (environment) => findCommand(agent.traits.id, AgentSettings.parse({}), environment),
  }));

void runCommandLine(
  process.argv,
  {
    home,
    version,
    agents,
    vsix: path.join(__dirname, '../devam.vsix'),
    serve: (options) =>
      (loadBundle('owner.js') as typeof OwnerModule).serve({ ...options, home, dist: __dirname }),
    background: {
      start: () => startInBackground(home, __filename),
      stop: () => stopInBackground(home),
    },
  },
  process,
);
