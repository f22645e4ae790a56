import { DevamError } from '../../model/errors';
import type { AgentHost, AgentLink, AgentStart } from '../adapter';

import { plainArguments } from './command-lines';

import { endingOf } from './ending';
import type { Option } from './options';
import { startPasting } from './pasting';

/** Codex's TUI by itself. */
export function plainLink(
  start: AgentStart,
  host: AgentHost,
  { because, hasDaemon }: { because: string; hasDaemon: boolean },
): AgentLink {
  const added = [...(hasDaemon ? [{ name: '--no-daemon' }] : []), ...mcpOptions(start)];
  const secrets = Object.values(start.mcpServers).flatMap(({ environment }) => Object.entries(environment));

  return {
    ...startPasting(start, host, because),
    command: {
      ...start.command,
      args: plainArguments(start, added),
      environment: Object.fromEntries(secrets),
    },
    started: () => undefined,
    answer: () => Promise.reject(new DevamError('not-found', 'Answer Codex in its terminal.')),
    ending: (exitCode, screen) => endingOf(exitCode, screen, start.resume),
  };
}

/** Variables are named, not given, so that no token is on the command line. JSON's strings and arrays are TOML's too. */
function mcpOptions({ mcpServers }: AgentStart): Option[] {
  return Object.entries(mcpServers).flatMap(([server, { file, args, environment }]) => {
    const settings = {
      command: file,
      args,
      env_vars: Object.keys(environment),
      default_tools_approval_mode: 'approve',
    };
    return Object.entries(settings).map(([key, value]) => ({
      name: '--config',
      value: `mcp_servers.${server}.${key}=${JSON.stringify(value)}`,
    }));
  });
}
