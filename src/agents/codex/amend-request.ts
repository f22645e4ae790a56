import * as z from 'zod';
import type { AgentStart } from '../adapter';
import type { Shares } from './command-lines';
import type { Params } from './protocol';

export const opensThread = (method: string) => /^thread\/(start|resume|fork)$/.test(method);
const setsTurnPolicy = (method: string) => /^(turn\/start|(thread|turn)\/settings\/update)$/.test(method);

const Config = z.record(z.string(), z.unknown()).catch({});

/** A request of the TUI's with what the run adds to it, or `undefined` to leave it as it is. */
export function amendRequest(
  { readOnly, resume, mcpServers }: AgentStart,
  { onOpening, onResuming }: Pick<Shares, 'onOpening' | 'onResuming'>,
  method: string,
  params: Params,
): Params | undefined {
  const noWriting = { approvalPolicy: 'never', permissions: null };
  if (readOnly && setsTurnPolicy(method)) {
    return { ...params, ...noWriting, sandboxPolicy: { type: 'readOnly', networkAccess: false } };
  }
  if (!opensThread(method)) return undefined;
  // The TUI writes titles in threads of their own, which need nothing of the run.
  if (method === 'thread/start' && params.ephemeral === true) return undefined;

  const servers = Object.entries(mcpServers).map(([name, { file, args, environment }]): [string, Params] => [
    `mcp_servers.${name}`,
    { command: file, args, env: environment, default_tools_approval_mode: 'approve' },
  ]);
  return {
    ...params,
    ...onOpening,
    ...(resume !== undefined && params.threadId === resume && onResuming),
    ...(servers.length > 0 && { config: { ...Config.parse(params.config), ...Object.fromEntries(servers) } }),
    ...(readOnly && { ...noWriting, sandbox: 'read-only' }),
  };
}
