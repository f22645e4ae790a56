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

/** What an agent may give to each operation. The descriptions are for the agent. */
export const askingInputs = {
  record: { task, run, turn, offset },
  diff: {
    task,
    run,
    turn,
    path: z.string().optional().describe('Only this file or folder, as the diff names it.'),
    offset,
  },
  search: {
    query: z.string().max(1000).describe('Words that must all occur. The start of a word is enough.'),
    limit: z.number().int().min(1).max(30).default(10),
  },
  note: { task, text: z.string().max(1000).describe('One fact, in a sentence or two.') },
  finding: {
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
};

/** All that an MCP caller may do, within its own project. Each answers with plain text of bounded length. */
export const askingOperations = {
  'asking.record': operation(askingInputs.record, z.string(), ['mcp']),
  'asking.diff': operation(askingInputs.diff, z.string(), ['mcp']),
  'asking.search': operation(askingInputs.search, z.string(), ['mcp']),
  'asking.note': operation(askingInputs.note, z.string(), ['mcp']),
  'asking.finding': operation({ id: Id, ...askingInputs.finding }, z.string(), ['mcp']),
};
