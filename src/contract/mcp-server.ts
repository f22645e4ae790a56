import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { hasCode, messageOf } from '../model/errors';
import { newId } from '../platform/ids';
import type { Home } from '../platform/paths';
import { connectUnchecked } from './connect';
import type { InputOf } from './devam';
import { mcpTools } from './operations/mcp';

/** A run's token, or else the directory whose project is served. */
export type McpScope = { runToken: string } | { directory: string };

type ToolName = keyof typeof mcpTools;

/** Newest first. A server with nothing but tools is the same in all of them. */
const protocolVersions = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05'];

/** JSON-RPC's. */
const errorCodes = { parse: -32700, request: -32600, method: -32601 };

const Message = z.object({
  id: z.union([z.string(), z.number()]).optional(),
  method: z.string().optional(),
  params: z
    .object({
      protocolVersion: z.string().optional(),
      clientInfo: z.object({ name: z.string() }).optional(),
      name: z.string().optional(),
      arguments: z.record(z.string(), z.unknown()).optional(),
    })
    .default({}),
});

/**
 * Devam's tools over the Model Context Protocol, on any transport. It needs no owner until a tool is called.
 * Every keeper has one, within 65 MB in all. The SDK's server took 58 MB as a process of its own, 18 of them for itself.
 */
export class McpServer {
  private clientName: string | undefined;

  constructor(
    private readonly installation: { home: Home; version: string },
    private readonly scope: McpScope,
  ) {}

  /** The reply to one JSON-RPC message, if it calls for one. Never rejects. */
  async reply(text: string): Promise<string | undefined> {
    let message: z.infer<typeof Message>;
    try {
      message = Message.parse(JSON.parse(text));
    } catch (error) {
      const code = error instanceof SyntaxError ? errorCodes.parse : errorCodes.request;
      return frame(null, { error: { code, message: 'That is not one MCP message.' } });
    }
    const { id, method, params } = message;
    if (id === undefined || method === undefined) return undefined;
    const result = await this.resultOf(method, params);
    return frame(
      id,
      result ? { result } : { error: { code: errorCodes.method, message: 'Method not found' } },
    );
  }

  private async resultOf(
    method: string,
    params: z.infer<typeof Message>['params'],
  ): Promise<object | undefined> {
    switch (method) {
      case 'initialize':
        this.clientName = params.clientInfo?.name;
        return {
          protocolVersion:
            protocolVersions.find((each) => each === params.protocolVersion) ?? protocolVersions[0],
          capabilities: { tools: {} },
          serverInfo: { name: 'devam', version: this.installation.version },
        };
      case 'ping':
        return {};
      case 'tools/list':
        return { tools: (Object.keys(mcpTools) as ToolName[]).map(describeTool) };
      case 'tools/call':
        return this.callTool(params.name ?? '', params.arguments).then(
          (text) => ({ content: [{ type: 'text', text }] }),
          (error: unknown) => ({ content: [{ type: 'text', text: messageOf(error) }], isError: true }),
        );
      default:
        return undefined;
    }
  }

  /** The owner checks the input. No connection is kept, so an idle server costs it nothing. */
  private async callTool(name: string, input: object | undefined): Promise<string> {
    if (!Object.hasOwn(mcpTools, name)) throw new Error(`Devam has no tool "${name}".`);
    const operation = `mcp.${name as ToolName}` as const;
    const request = { ...input, id: newId() } as InputOf<typeof operation>;
    const caller = { channel: 'mcp', name: this.clientName, ...this.scope } as const;
    const deadline = Date.now() + ownerTimeoutMs;
    for (;;) {
      try {
        const connection = await connectUnchecked(this.installation.home, caller);
        return await connection.call(operation, request).finally(() => connection.close());
      } catch (error) {
        if (!hasCode(error, 'no-owner', 'unreachable') || Date.now() > deadline) throw error;
        await sleep(retryMs);
      }
    }
  }
}

/** Covers a takeover, without holding an agent up for long when the editor is simply closed. */
const ownerTimeoutMs = 3000;
const retryMs = 200;

function describeTool(name: ToolName) {
  const { description, inputSchema } = mcpTools[name];
  return {
    name,
    description,
    inputSchema: z.toJSONSchema(z.object(inputSchema), { io: 'input', target: 'draft-7' }),
    annotations: {
      readOnlyHint: !/^(add|propose)_/.test(name),
      destructiveHint: false,
      openWorldHint: false,
    },
  };
}

function frame(id: string | number | null, outcome: object): string {
  return JSON.stringify({ jsonrpc: '2.0', id, ...outcome });
}
