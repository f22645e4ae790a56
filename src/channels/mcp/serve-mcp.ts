import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { InputOf, OperationName } from '../../contract/devam';
import { askingInputs } from '../../contract/operations/asking';
import type { Home } from '../../platform/home';
import { newId } from '../../platform/ids';
import { askOwner } from './ask-owner';

/** A run's token, or else the directory whose project is served. */
export type Reach = { runToken: string } | { directory: string };

const reads = { readOnlyHint: true, openWorldHint: false };
const adds = { readOnlyHint: false, destructiveHint: false, openWorldHint: false };

/** Serves the tools on standard input and output. It needs no owner until one is called. */
export async function serveMcp(
  { home, version }: { home: Home; version: string },
  reach: Reach,
): Promise<void> {
  const server = new McpServer({ name: 'devam', version });
  const ask = async <Name extends OperationName & `asking.${string}`>(name: Name, input: InputOf<Name>) => {
    const caller = { channel: 'mcp', name: server.server.getClientVersion()?.name, ...reach } as const;
    const text: string = await askOwner(home, caller, (devam) => devam.call(name, input));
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
