import type { backlogOperations } from '../../contract/operations/backlog';
import type { HandlerTable } from '../core/work';

export const backlogHandlers: HandlerTable<typeof backlogOperations> = {};
