import { callerOperations } from './callers';
import { changeOperations } from './changes';
import { projectOperations } from './projects';
import { reviewOperations } from './review';
import { runOperations } from './runs';
import { taskOperations } from './tasks';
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
};
export type Contract = typeof operations;

/** The door's route. Its number changes only when an older client could be misread. */
export const contractRoute = 'contract/1';
