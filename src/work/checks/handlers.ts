import type { checkOperations } from '../../contract/operations/checks';
import type { HandlerTable } from '../core/work';

export const checkHandlers: HandlerTable<typeof checkOperations> = {};
