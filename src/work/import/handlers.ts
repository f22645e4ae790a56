import type { historyOperations } from '../../contract/operations/history';
import type { HandlerTable } from '../core/work';
import { cancelImport, countSessions, importSessions } from './import-sessions';
import { readWatching, setWatching } from './watch';

export const historyHandlers: HandlerTable<typeof historyOperations> = {
  'history.count': countSessions,
  'history.import': importSessions,
  'history.cancel': cancelImport,
  'history.watching': readWatching,
  'history.watch': setWatching,
};
