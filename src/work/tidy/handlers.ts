import type { tidyOperations } from '../../contract/operations/tidy';
import type { HandlerTable } from '../core/work';
import { mergeTasks, moveRun } from './move-and-merge';
import { splitTask } from './split-task';
import { listTidyings, undoTidying } from './undo-tidying';

export const tidyHandlers: HandlerTable<typeof tidyOperations> = {
  'tidy.move': moveRun,
  'tidy.split': splitTask,
  'tidy.merge': mergeTasks,
  'tidy.list': listTidyings,
  'tidy.undo': undoTidying,
};
