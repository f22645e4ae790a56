import type { taskOperations } from '../../contract/operations/tasks';
import { markSeen } from '../core/task-state';
import type { HandlerTable } from '../core/work';
import { showBrief } from '../memory/brief';
import { configure, listOptions } from '../runs/run-options';
import { listLimits } from '../runs/usage-limits';
import { createTask } from './create-task';
import { deleteTask } from './delete-task';
import { renameTask, writeTaskNotes } from './edit-task';
import { listTasks } from './list-tasks';
import { setStatus } from './open-and-close';
import { findWriter } from './overview';
import { showTask } from './task-record';
import { readSummary } from './task-summary';
import { cancelMessage, editMessage, sendHeld } from './unsent-messages';
import { waitForTask } from './wait-for-task';

export const taskHandlers: HandlerTable<typeof taskOperations> = {
  'task.list': listTasks,
  'task.summary': readSummary,
  'task.show': showTask,
  'task.create': createTask,
  'task.writing': findWriter,
  'task.rename': renameTask,
  'task.notes': writeTaskNotes,
  'task.status': setStatus,
  'task.delete': deleteTask,
  'task.seen': markSeen,
  'task.brief': showBrief,
  'task.wait': waitForTask,
  'run.configure': configure,
  'agent.options': listOptions,
  'usage.limits': listLimits,
  'message.send': sendHeld,
  'message.edit': editMessage,
  'message.cancel': cancelMessage,
};
