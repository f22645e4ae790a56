import type { askingOperations } from '../../../contract/operations/asking';
import type { HandlerTable } from '../../core/work';
import { readDiff, readRecord, searchProject } from './read-tools';
import { addAgentFinding, addAgentNote } from './write-tools';

export const askingHandlers: HandlerTable<typeof askingOperations> = {
  'asking.record': readRecord,
  'asking.diff': readDiff,
  'asking.search': searchProject,
  'asking.note': addAgentNote,
  'asking.finding': addAgentFinding,
};
