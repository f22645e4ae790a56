import type { projectOperations } from '../../contract/operations/projects';
import { overview } from '../reading/overview';
import { findProject } from '../reading/project-summary';
import { writeProjectNotes } from '../tasks/edit-task';
import type { Table } from '../work';
import { listAgents } from './agents';
import { doctor } from './doctor';
import { forgetProject } from './forget-project';
import { describeRecovery, recoverProject } from './recover-project';
import { registerProject } from './register-project';
import { relinkProject } from './relink-project';

export const projectHandlers: Table<typeof projectOperations> = {
  overview,
  doctor,
  'project.open': registerProject,
  'project.find': findProject,
  'project.relink': relinkProject,
  'project.forget': forgetProject,
  'project.notes': writeProjectNotes,
  'project.recovery': describeRecovery,
  'project.recover': recoverProject,
  'agent.list': listAgents,
};
