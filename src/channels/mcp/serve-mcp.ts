import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from '../../contract/connect';
import type { Devam, InputOf, OperationName } from '../../contract/devam';
import { askingInputs } from '../../contract/operations/asking';
import { hasCode } from '../../model/errors';
import { newId } from '../../platform/ids';
import type { Home } from '../../platform/paths';

/** A run's token, or else the directory whose project is served. */
export type McpScope = { runToken: string } | { directory: string };

const reads = { readOnlyHint: true, openWorldHint: false };
const adds = { readOnlyHint: false, destructiveHint: false, openWorldHint: false };

/** Serves the tools on standard input and output. It needs no owner until one is called. */
export async function serveMcp(
  { home, version }: { home: Home; version: string },
  reach: McpScope,
): Promise<void> {
  const server = new McpServer({ name: 'devam', version });
  const ask = async <Name extends OperationName & `asking.${string}`>(name: Name, input: InputOf<Name>) => {
    const caller = { channel: 'mcp', name: server.server.getClientVersion()?.name, ...reach } as const;
    const text: string = await callOwner(home, caller, (devam) => devam.call(name, input));
    return { content: [{ type: 'text' as const, text }] };
  };

  server.registerTool(
    'read_task',
    {
      description:
        "Read Devam's record of a task in this project: its goal, notes, runs, what was asked and answered, and open findings. Name a run or a turn to read one turn in full.",
      inputSchema: askingInputs.record,
      annotations: reads,
    },
    (input) => ask('asking.record', input),
  );
  server.registerTool(
    'read_diff',
    {
      description:
        "Read what a run changed, as a patch. It stays the same after commits and later edits. A reviewer's is the change under review.",
      inputSchema: askingInputs.diff,
      annotations: reads,
    },
    (input) => ask('asking.diff', input),
  );
  server.registerTool(
    'search_history',
    {
      description:
        "Search this project's past and present tasks: titles, prompts, answers, findings, notes and file paths.",
      inputSchema: askingInputs.search,
      annotations: reads,
    },
    (input) => ask('asking.search', input),
  );
  server.registerTool(
    'add_note',
    {
      description:
        'Leave a short note on a task, under your name, for the person and for agents that work on it later.',
      inputSchema: askingInputs.note,
      annotations: adds,
    },
    (input) => ask('asking.note', input),
  );
  server.registerTool(
    'add_finding',
    {
      description:
        "Record one problem in a run's changes. The person chooses which findings go to its author.",
      inputSchema: askingInputs.finding,
      annotations: adds,
    },
    (input) => ask('asking.finding', { ...input, id: newId() }),
  );
  await server.connect(new StdioServerTransport());
}

/** Covers a takeover, without holding an agent up for long when the editor is simply closed. */
const ownerTimeoutMs = 3000;
const retryMs = 200;

/** One request to whoever owns just now. No connection is kept, so an idle server costs the owner nothing. */
export async function callOwner<T>(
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
