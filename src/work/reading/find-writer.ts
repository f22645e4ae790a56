import { isBusy } from '../../model/standing';
import { findProjectAt } from '../projects/project-at';
import type { Operation } from '../work';
import { stirringTasks } from './stirring-tasks';

export const findWriter: Operation<'task.writing'> = async (work, { directory }, { caller }) => {
  const place = await findProjectAt(work, directory);
  if (!place) return undefined;
  return stirringTasks(await work.projects.open(place.entry.id), caller.language).find(({ runs }) =>
    runs.some(
      (run) =>
        run.role === 'work' &&
        run.directory === place.checkout &&
        (isBusy(run.standing) || run.standing === 'waiting'),
    ),
  );
};
