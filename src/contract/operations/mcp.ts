import * as z from 'zod';
import { Severity } from '../../model/finding';
import { Id, Ordinal } from '../../model/values';
import { operation } from './operation';

/** The variable in which a run's MCP server is given its token. */
export const runTokenVariable = 'DEVAM_RUN_TOKEN';

const task = Ordinal.optional().describe(
  "The task's number. Leave it out for the task that you are working on.",
);
const run = Ordinal.optional().describe(
  "The run's number in its task. Leave it out for the one whose work is at hand.",
);
const turn = Ordinal.optional().describe('One turn of that run, by its number.');
const offset = z
  .number()
  .int()
  .nonnegative()
  .default(0)
  .describe('Where to go on in an answer that was cut.');

/** Devam's MCP tools. Each is the operation `mcp.<name>`, and the descriptions are for the agent. */
export const mcpTools = {
  read_task: {
    description:
      "Read Devam's record of a task in this project: its goal, notes, runs, what was asked and answered, and open findings. Name a run or a turn to read one turn in full.",
    inputSchema: { task, run, turn, offset },
  },
  read_diff: {
    description:
      "Read what a run changed, as a patch. It stays the same after commits and later edits. A reviewer's is the change under review.",
    inputSchema: {
      task,
      run,
      turn,
      path: z.string().optional().describe('Only this file or folder, as the diff names it.'),
      offset,
    },
  },
  read_memory: {
    description:
      'Read every line that a task and its project remember: what the person said and settled, in order, and what agents decided or found. The brief may leave some out.',
    inputSchema: { task, offset },
  },
  why: {
    description: 'Find the tasks, turns and words that wrote a file or one line of it, newest first.',
    inputSchema: {
      file: z
        .string()
        .max(1000)
        .describe('Its path: absolute, or from the top of the checkout that you work in.'),
      line: Ordinal.optional(),
    },
  },
  search_history: {
    description:
      "Search this project's past and present tasks: titles, prompts, answers, findings, notes and file paths.",
    inputSchema: {
      query: z.string().max(1000).describe('Words that must all occur. The start of a word is enough.'),
      limit: z.number().int().min(1).max(30).default(10),
    },
  },
  add_note: {
    description:
      'Leave a short note on a task, under your name, for the person and for agents that work on it later.',
    inputSchema: { task, text: z.string().max(1000).describe('One fact, in a sentence or two.') },
  },
  add_memory: {
    description:
      'Record a decision that you made, or an approach that failed and why, for agents that work on this task later. It is marked as yours.',
    inputSchema: {
      task,
      kind: z.enum(['decision', 'dead-end']),
      text: z.string().max(1000).describe('What and why, in a sentence or two.'),
      forProject: z
        .boolean()
        .optional()
        .describe('Also suggest it for every task of the project. The person decides.'),
    },
  },
  propose_task: {
    description:
      'Propose a separate task for something that is worth doing and lies outside your own. It waits in the backlog, marked as yours, until the person accepts it.',
    inputSchema: {
      goal: z
        .string()
        .max(4000)
        .describe('What to do and why, for an agent that knows nothing else. The first line is its title.'),
      after: Ordinal.optional().describe('The number of a task that must be done first, such as your own.'),
    },
  },
  add_finding: {
    description: "Record one problem in a run's changes. The person chooses which findings go to its author.",
    inputSchema: {
      task,
      run,
      path: z.string().max(1000).optional(),
      line: Ordinal.optional(),
      severity: Severity.optional(),
      text: z.string().max(4000).describe('What is wrong, and why it matters.'),
      repeats: z
        .string()
        .max(100)
        .optional()
        .describe('The label of an earlier finding that still stands, such as F-1a2b3c.'),
    },
  },
};

/** A tool answers with plain text of bounded length. `id` lets a call be repeated after a takeover. */
const toolOperation = <Shape extends z.ZodRawShape>({ inputSchema }: { inputSchema: Shape }) =>
  operation({ id: Id, ...inputSchema }, z.string(), ['mcp']);

/** All that an MCP caller may do, within its own project. */
export const mcpOperations = {
  'mcp.read_task': toolOperation(mcpTools.read_task),
  'mcp.read_diff': toolOperation(mcpTools.read_diff),
  'mcp.read_memory': toolOperation(mcpTools.read_memory),
  'mcp.why': toolOperation(mcpTools.why),
  'mcp.search_history': toolOperation(mcpTools.search_history),
  'mcp.add_note': toolOperation(mcpTools.add_note),
  'mcp.add_memory': toolOperation(mcpTools.add_memory),
  'mcp.propose_task': toolOperation(mcpTools.propose_task),
  'mcp.add_finding': toolOperation(mcpTools.add_finding),
};
