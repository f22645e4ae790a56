import type { webOperations } from '../../contract/operations/web';
import type { Table } from '../work';

export const webHandlers: Table<typeof webOperations> = {};
