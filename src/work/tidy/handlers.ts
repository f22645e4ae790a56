import type { tidyOperations } from '../../contract/operations/tidy';
import type { Table } from '../work';
import { mergeTasks } from './merge-tasks';
import { moveRun } from './move-run';
import { splitTask } from './split-task';
import { listTidyings, undoTidying } from './undo-tidying';

export const tidyHandlers: Table<typeof tidyOperations> = {
  'tidy.move': moveRun,
  'tidy.split': splitTask,
  'tidy.merge': mergeTasks,
  'tidy.list': listTidyings,
  'tidy.undo': undoTidying,
};
