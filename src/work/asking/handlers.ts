import type { askingOperations } from '../../contract/operations/asking';
import type { Table } from '../work';
import { readDiff } from './read-diff';
import { readRecord } from './read-record';
import { addAgentFinding, addAgentNote } from './remark';
import { searchProject } from './search-project';

export const askingHandlers: Table<typeof askingOperations> = {
  'asking.record': readRecord,
  'asking.diff': readDiff,
  'asking.search': searchProject,
  'asking.note': addAgentNote,
  'asking.finding': addAgentFinding,
};
