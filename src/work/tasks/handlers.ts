import type { taskOperations } from '../../contract/operations/tasks';
import { showBrief } from '../briefs/brief';
import { findWriter } from '../reading/find-writer';
import { listTasks } from '../reading/list-tasks';
import { showTask } from '../reading/task-record';
import { readSummary } from '../reading/task-summary';
import { findByWords } from '../words/decide';
import type { Table } from '../work';
import { createTask } from './create-task';
import { deleteTask } from './delete-task';
import { renameTask, writeTaskNotes } from './edit-task';
import { markSeen } from './mark-seen';
import { setStatus } from './set-status';
import { cancelMessage, editMessage, sendHeld } from './unsent-messages';
import { waitForTask } from './wait-for-task';

export const taskHandlers: Table<typeof taskOperations> = {
  'task.list': listTasks,
  'task.find': findByWords,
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
  'message.send': sendHeld,
  'message.edit': editMessage,
  'message.cancel': cancelMessage,
};
