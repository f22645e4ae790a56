import type { askingOperations } from '../../contract/operations/asking';
import type { Table } from '../work';

export const askingHandlers: Table<typeof askingOperations> = {};
