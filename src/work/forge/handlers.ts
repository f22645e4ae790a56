import type { forgeOperations } from '../../contract/operations/forge';
import type { HandlerTable } from '../core/work';

export const forgeHandlers: HandlerTable<typeof forgeOperations> = {};
