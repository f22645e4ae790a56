import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { version } from '../../package.json';
import type { AgentStart } from '../agents/adapter';
import { McpServer } from '../contract/mcp-server';
import { runTokenVariable } from '../contract/operations/mcp';
import type { Environment } from '../model/agent';
import { newToken, sameToken } from '../platform/ids';
import type { Home } from '../platform/paths';
import type { KeeperSpec } from './operations';

/** Far more than any tool takes. */
const largestRequest = 1024 * 1024;

/**
 * Serves Devam's tools to one agent over loopback, which spares it a process of their own. Returns the agent's servers
 * with that address added.
 */
export async function serveTools(
  home: Home,
  { mcpServers, environment }: KeeperSpec,
): Promise<{ mcpServers: AgentStart['mcpServers']; close?(): void }> {
  const { devam } = mcpServers;
  const runToken = devam?.environment[runTokenVariable];
  if (!devam || !runToken || sendsLoopbackToProxy(environment)) return { mcpServers };

  const tools = new McpServer({ home, version }, { runToken });
  const authorization = `Bearer ${newToken()}`;
  async function serve(request: http.IncomingMessage, response: http.ServerResponse): Promise<unknown> {
    const refuse = (status: number) => response.writeHead(status, { connection: 'close' }).end();
    if (!sameToken(request.headers.authorization, authorization)) return refuse(401);
    // The protocol's way to say that this server sends nothing unasked.
    if (request.method !== 'POST') return refuse(405);
    if (Number(request.headers['content-length']) > largestRequest) return refuse(413);
    const reply = await tools.reply(await text(request));
    return response
      .writeHead(reply ? 200 : 202, reply ? { 'content-type': 'application/json' } : {})
      .end(reply);
  }

  const server = http.createServer(
    (request, response) => void serve(request, response).catch(() => response.destroy()),
  );
  // Closing an idle connection could race with the agent's next call.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`;
  return {
    mcpServers: {
      ...mcpServers,
      devam: { ...devam, http: { url, headers: { Authorization: authorization } } },
    },
    close: () => server.close().closeAllConnections(),
  };
}

/** The agent would hand its requests, and the token in them, to a proxy that cannot reach this machine. */
function sendsLoopbackToProxy(environment: Environment): boolean {
  const valuesOf = (name: RegExp) =>
    Object.entries(environment).flatMap(([key, value]) => (name.test(key) && value ? value : []));
  const exempt = valuesOf(/^no_proxy$/i);
  const isExempt = exempt.length > 0 && exempt.every((hosts) => hosts.split(/[\s,]+/).includes('127.0.0.1'));
  return valuesOf(/^(https?|all)_proxy$/i).length > 0 && !isExempt;
}
