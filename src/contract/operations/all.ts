import { askingOperations } from './asking';
import { callerOperations } from './callers';
import { changeOperations } from './changes';
import { chatOperations } from './chat';
import { historyOperations } from './history';
import { projectOperations } from './projects';
import { reviewOperations } from './review';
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
  ...wordOperations,
  ...changeOperations,
  ...reviewOperations,
  ...webOperations,
  ...chatOperations,
  ...historyOperations,
  ...searchOperations,
  ...tidyOperations,
  ...transferOperations,
  ...askingOperations,
};
export type Contract = typeof operations;

/** The door's route. Its number changes only when an older client could be misread. */
export const contractRoute = 'contract/1';
