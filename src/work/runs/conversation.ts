import type { conversationOperations } from '../../contract/operations/conversation';
import type { HandlerTable } from '../core/work';

export const conversationHandlers: HandlerTable<typeof conversationOperations> = {};
