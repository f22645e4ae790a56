import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from '../../contract/connect';
import type { Devam, InputOf } from '../../contract/devam';
import { mcpTools } from '../../contract/operations/mcp';
import { hasCode } from '../../model/errors';
import { newId } from '../../platform/ids';
import type { Home } from '../../platform/paths';

/** A run's token, or else the directory whose project is served. */
export type McpScope = { runToken: string } | { directory: string };

/** Serves the tools on standard input and output. It needs no owner until one is called. */
export async function serveMcp(
  { home, version }: { home: Home; version: string },
  scope: McpScope,
): Promise<void> {
  const server = new McpServer({ name: 'devam', version });
  for (const name of Object.keys(mcpTools) as (keyof typeof mcpTools)[]) {
    const annotations = {
      readOnlyHint: !name.startsWith('add_'),
      destructiveHint: false,
      openWorldHint: false,
    };
    const { description, inputSchema } = mcpTools[name];
    server.registerTool(name, { description, inputSchema, annotations }, async (input: object) => {
      const caller = { channel: 'mcp', name: server.server.getClientVersion()?.name, ...scope } as const;
      const request = { ...input, id: newId() };
      const text = await callOwner(home, caller, (devam) => devam.call(`mcp.${name}`, request));
      return { content: [{ type: 'text' as const, text }] };
    });
  }
  await server.connect(new StdioServerTransport());
}

/** Covers a takeover, without holding an agent up for long when the editor is simply closed. */
const ownerTimeoutMs = 3000;
const retryMs = 200;

/** One request to the current owner. No connection is kept, so an idle server costs the owner nothing. */
async function callOwner<T>(
  home: Home,
  caller: InputOf<'caller.hello'>,
  request: (devam: Devam) => Promise<T>,
): Promise<T> {
  const deadline = Date.now() + ownerTimeoutMs;
  for (;;) {
    try {
      const connection = await connect(home, caller);
      return await request(connection).finally(() => connection.close());
    } catch (error) {
      if (!hasCode(error, 'no-owner', 'unreachable') || Date.now() > deadline) throw error;
      await sleep(retryMs);
    }
  }
}
