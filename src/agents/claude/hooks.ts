import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import * as z from 'zod';
import { messageOf } from '../../model/errors';
import { newToken, sameToken } from '../../platform/ids';
import type { Log } from '../../platform/log';

/** A field that Devam can do without: absent, or of a shape that it does not know. */
export const optional = <T>(schema: z.ZodType<T>) => schema.optional().catch(undefined);

const text = optional(z.string());
const hook = <const Name extends string, Shape extends z.ZodRawShape>(name: Name, shape: Shape) =>
  z.object({
    hook_event_name: z.literal(name),
    session_id: text,
    transcript_path: text,
    cwd: text,
    permission_mode: text,
    /** Set in a subagent's hooks. */
    agent_id: text,
    ...shape,
  });
const call = { tool_name: z.string(), tool_input: z.record(z.string(), z.unknown()), tool_use_id: text };
const Rule = z.object({ toolName: z.string(), ruleContent: text });
const Suggestion = z.object({ type: z.string(), mode: text, rules: optional(z.array(Rule)) });
const BackgroundTask = z.object({ id: text, type: text, status: text });

/** What Claude Code posts to a hook. */
export const Hook = z.discriminatedUnion('hook_event_name', [
  hook('UserPromptSubmit', { prompt: z.string() }),
  hook('PreToolUse', call),
  hook('PermissionRequest', { ...call, permission_suggestions: optional(z.array(Suggestion)) }),
  hook('PostToolUse', {
    ...call,
    tool_response: optional(z.looseObject({ backgroundTaskId: text, taskId: text })),
  }),
  hook('PostToolUseFailure', { ...call, error: text }),
  hook('PostToolBatch', { tool_calls: z.array(z.object({ tool_use_id: z.string() })) }),
  hook('PreCompact', {}),
  hook('PostCompact', { compact_summary: text }),
  hook('SessionEnd', {}),
  hook('Stop', { last_assistant_message: text, background_tasks: optional(z.array(BackgroundTask)) }),
  hook('StopFailure', { last_assistant_message: text, error: text }),
]);
export type Hook = z.infer<typeof Hook>;
export type ToolCall = Extract<Hook, { tool_name: string }>;

export const hookEvents = Hook.options.map((option) => option.shape.hook_event_name.value);

/** The fields of a reply's `hookSpecificOutput`. `undefined` has no opinion. */
export type HookReply = Record<string, unknown> | undefined;

/** Room for the largest message, and for a tool's input and result with images in it. */
const bodyBytes = 32 * 1024 * 1024;

export interface HookEndpoint {
  url: string;
  token: string;
}

/** Claude Code waits for the reply. `abandoned` fires when it stops waiting. */
type Handler = (hook: Hook, abandoned: AbortSignal) => Promise<HookReply>;

/** Receives one agent's hooks on loopback. Whatever goes wrong in here, the agent is let go on. */
export async function startHookServer(
  handle: Handler,
  log: Log,
): Promise<HookEndpoint & { close(): Promise<void> }> {
  const token = newToken();

  async function serve(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    const known = sameToken(request.headers.authorization, `Bearer ${token}`);
    if (!known || Number(request.headers['content-length']) > bodyBytes) {
      response.writeHead(known ? 413 : 401, { connection: 'close' }).end();
      return;
    }

    const abandoned = new AbortController();
    response.once('close', () => {
      if (!response.writableEnded) abandoned.abort();
    });
    const hook = Hook.parse(JSON.parse(await readBody(request)));
    const reply = await handle(hook, abandoned.signal);
    const hookSpecificOutput = reply && { hookEventName: hook.hook_event_name, ...reply };
    response
      .writeHead(200, { 'content-type': 'application/json' })
      .end(JSON.stringify({ hookSpecificOutput }));
  }

  const server = http.createServer((request, response) => {
    serve(request, response).catch((error: unknown) => {
      // JSON.parse quotes its input, which may be a prompt.
      log.warn(`A hook was passed over: ${error instanceof SyntaxError ? 'not JSON' : messageOf(error)}`);
      response.end('{}');
    });
  });
  // Closing an idle connection could race with the agent's next hook, which would then be lost.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/devam`,
    token,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}

async function readBody(request: AsyncIterable<Buffer>): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request) {
    size += chunk.length;
    if (size > bodyBytes) throw new Error('too large');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}
