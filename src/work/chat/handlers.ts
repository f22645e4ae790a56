import type { chatOperations } from '../../contract/operations/chat';
import type { Table } from '../work';

export const chatHandlers: Table<typeof chatOperations> = {};
