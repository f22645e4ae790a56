import type { searchOperations } from '../../contract/operations/search';
import type { Table } from '../work';

export const searchHandlers: Table<typeof searchOperations> = {};
