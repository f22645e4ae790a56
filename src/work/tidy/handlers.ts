import type { tidyOperations } from '../../contract/operations/tidy';
import type { Table } from '../work';

export const tidyHandlers: Table<typeof tidyOperations> = {};
