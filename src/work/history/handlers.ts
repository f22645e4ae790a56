import type { historyOperations } from '../../contract/operations/history';
import type { Table } from '../work';

export const historyHandlers: Table<typeof historyOperations> = {};
