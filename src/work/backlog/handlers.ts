import type { backlogOperations } from '../../contract/operations/backlog';
import type { HandlerTable } from '../core/work';
import {
  acceptProposal,
  deleteSchedule,
  listBacklog,
  listSchedules,
  moveTask,
  pauseSchedule,
  setPredecessor,
  stopWorking,
  workThrough,
} from './edit-backlog';
import { listPlanSteps, planToTasks } from './plan-tasks';

export const backlogHandlers: HandlerTable<typeof backlogOperations> = {
  'backlog.list': listBacklog,
  'backlog.move': moveTask,
  'backlog.after': setPredecessor,
  'backlog.accept': acceptProposal,
  'backlog.work': workThrough,
  'backlog.stop': stopWorking,
  'plan.steps': listPlanSteps,
  'plan.toTasks': planToTasks,
  'schedule.list': listSchedules,
  'schedule.pause': pauseSchedule,
  'schedule.delete': deleteSchedule,
};
