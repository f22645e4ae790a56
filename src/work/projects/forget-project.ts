import { DevamError } from '../../model/errors';
import { listKeepers } from '../../keeper/client/list-keepers';
import type { Operation } from '../work';

export const forgetProject: Operation<'project.forget'> = async (work, { project }) => {
  if (listKeepers(work.setting.home).some(({ projectId }) => projectId === project)) {
    throw new DevamError('conflict', `${work.projects.entry(project).name} has live runs. Stop them first.`);
  }
  await work.projects.forget(project);
};
