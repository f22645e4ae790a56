import * as z from 'zod';
import type { AgentStart } from '../adapter';
import type { CodexArguments } from './arguments';
import { profilesWithin, standInConfig } from './profiles';
import type { Params } from './protocol';
import { readOnlyConfig, readOnlyFields, reviewProfileConfig } from './read-only';
import type { Connection } from './relay';
import { reminderHookTrust } from './reminder';

export const opensThread = (method: string) => /^thread\/(start|resume|fork)$/.test(method);
const setsPolicy = (method: string) => /^(turn\/start|thread\/settings\/update)$/.test(method);

const Config = z.record(z.string(), z.unknown()).catch({});

/** A request of the TUI's with what the run adds to it, or `undefined` to leave it as it is. */
export async function amendRequest(
  start: AgentStart,
  { onOpening, onResuming, privateConfig }: CodexArguments,
  connection: Connection,
  { method, params }: { method: string; params: Params },
): Promise<Params | undefined> {
  const { readOnly, resume, mcpServers, directory } = start;
  if (readOnly && setsPolicy(method)) return { ...params, ...readOnlyFields };
  if (!opensThread(method)) return undefined;

  const config = { ...Config.parse(params.config), ...privateConfig };
  // The TUI writes titles in threads of their own, which have no tools.
  if (method === 'thread/start' && params.ephemeral === true) return { ...params, config };

  Object.assign(config, await reminderHookTrust(connection, directory));
  const own = Object.entries(mcpServers).map(
    ([name, { file, args, environment, http }]): [string, Params] => [
      name,
      {
        ...(http ? { url: http.url, http_headers: http.headers } : { command: file, args, env: environment }),
        default_tools_approval_mode: 'approve',
      },
    ],
  );
  const opening = {
    ...params,
    ...onOpening,
    ...(resume !== undefined && params.threadId === resume && onResuming),
  };
  const configured = await connection.call('config/read', { cwd: params.cwd ?? directory });
  const within = profilesWithin(configured, config);
  if (readOnly) {
    return {
      ...opening,
      ...readOnlyFields,
      config: {
        ...readOnlyConfig(config, configured, Object.fromEntries(own)),
        ...reviewProfileConfig(start, within),
      },
    };
  }
  const added = own.map(([name, server]) => [`mcp_servers.${name}`, server] as const);
  return { ...opening, config: { ...config, ...standInConfig(within), ...Object.fromEntries(added) } };
}
