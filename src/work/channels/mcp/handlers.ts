import type { mcpOperations } from '../../../contract/operations/mcp';
import type { HandlerTable } from '../../core/work';
import { readDiff, readMemory, readRecord, searchProject, whyIsItHere } from './read-tools';
import { addAgentFinding, addAgentMemory, addAgentNote, proposeTask } from './write-tools';

export const mcpHandlers: HandlerTable<typeof mcpOperations> = {
  'mcp.read_task': readRecord,
  'mcp.read_diff': readDiff,
  'mcp.read_memory': readMemory,
  'mcp.why': whyIsItHere,
  'mcp.search_history': searchProject,
  'mcp.add_note': addAgentNote,
  'mcp.add_memory': addAgentMemory,
  'mcp.propose_task': proposeTask,
  'mcp.add_finding': addAgentFinding,
};
