import type { transferOperations } from '../../contract/operations/transfer';
import type { Table } from '../work';

export const transferHandlers: Table<typeof transferOperations> = {};
