import type { historyOperations } from '../../contract/operations/history';
import type { Table } from '../work';
import { cancelImport, countSessions, importSessions } from './import-sessions';
import { readWatching, setWatching } from './watches';

export const historyHandlers: Table<typeof historyOperations> = {
  'history.count': countSessions,
  'history.import': importSessions,
  'history.cancel': cancelImport,
  'history.watching': readWatching,
  'history.watch': setWatching,
};
