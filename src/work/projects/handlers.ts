import type { projectOperations } from '../../contract/operations/projects';
import type { HandlerTable } from '../core/work';
import { writeProjectNotes } from '../tasks/edit-task';
import { findProject, overview, updateOverview } from '../tasks/overview';
import { doctor, listAgents } from './doctor';
import {
  describeRecovery,
  forgetProject,
  recoverProject,
  registerProject,
  relinkProject,
} from './edit-projects';
import { awaitExit, startInTerminal } from './run-in-terminal';
import { why } from './why';

export const projectHandlers: HandlerTable<typeof projectOperations> = {
  overview,
  'overview.update': updateOverview,
  doctor,
  why,
  'terminal.start': startInTerminal,
  'terminal.exit': awaitExit,
  'project.open': registerProject,
  'project.find': findProject,
  'project.relink': relinkProject,
  'project.forget': forgetProject,
  'project.notes': writeProjectNotes,
  'project.recovery': describeRecovery,
  'project.recover': recoverProject,
  'agent.list': listAgents,
};
