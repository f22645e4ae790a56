import type { askingOperations } from '../../../contract/operations/asking';
import type { HandlerTable } from '../../core/work';
import { readDiff, readRecord, searchProject } from './read-tools';
import { addAgentFinding, addAgentNote } from './write-tools';

export const askingHandlers: HandlerTable<typeof askingOperations> = {
  'mcp.read_task': readRecord,
  'mcp.read_diff': readDiff,
  'mcp.search_history': searchProject,
  'mcp.add_note': addAgentNote,
  'mcp.add_finding': addAgentFinding,
};
