import { callerOperations } from './callers';
import { changeOperations } from './changes';
import { chatOperations } from './chat';
import { findingOperations } from './findings';
import { checkOperations } from './checks';
import { backlogOperations } from './backlog';
import { forgeOperations } from './forge';
import { conversationOperations } from './conversation';
import { historyOperations } from './history';
import { mcpOperations } from './mcp';
import { memoryOperations } from './memory';
import { projectOperations } from './projects';
import { ruleOperations } from './rules';
import { runOperations } from './runs';
import { searchOperations } from './search';
import { taskOperations } from './tasks';
import { tidyOperations } from './tidy';
import { transferOperations } from './transfer';
import { webOperations } from './web';
import { wordOperations } from './words';

/** Everything that a surface can ask of the owner. */
export const operations = {
  ...callerOperations,
  ...projectOperations,
  ...taskOperations,
  ...runOperations,
  ...ruleOperations,
  ...wordOperations,
  ...changeOperations,
  ...findingOperations,
  ...checkOperations,
  ...backlogOperations,
  ...forgeOperations,
  ...conversationOperations,
  ...memoryOperations,
  ...webOperations,
  ...chatOperations,
  ...historyOperations,
  ...searchOperations,
  ...tidyOperations,
  ...transferOperations,
  ...mcpOperations,
};
export type Contract = typeof operations;

export function isOperation(name: string): name is keyof Contract {
  return Object.hasOwn(operations, name);
}
