import fs from 'node:fs';
import { positionOf } from '../../changes/locate';
import { listsOf, mostOfAKind } from '../../contract/overview';
import type { ProjectSummary } from '../../contract/summaries';
import { msg } from '../../i18n/phrase';
import { DevamError, messageOf } from '../../model/errors';
import { isBusy } from '../../model/session';
import type { CatalogEntry } from '../../store/catalog';
import { ownEnvironment } from '../core/environments';
import { findProjectAt } from '../core/find-project';
import type { OpenProject } from '../core/projects';
import type { Operation, Work } from '../core/work';
import { currentTasksFilter } from './list-tasks';
import { summariseTask } from './task-summary';

export const overview: Operation<'overview'> = async (work) => ({
  ...(await projectsAndFocus(work)),
  ...listsOf((await work.projects.all()).flatMap(activeTasks)),
});

export const updateOverview: Operation<'overview.update'> = async (work, { tasks: number }) => ({
  ...(await projectsAndFocus(work)),
  tasks: (await work.projects.all()).flatMap((project) =>
    project.store.find('task', { number }).map((task) => summariseTask({ project, task })),
  ),
});

async function projectsAndFocus(work: Work) {
  const projects = await Promise.all(
    work.projects.catalog.projects().map((entry) => summariseProject(work, entry)),
  );
  const focus = work.person.get().focus;
  const focused = focus && (await work.projects.findTask(focus.task));
  return { projects, focus: focused && { ...focus, task: summariseTask(focused) } };
}

export const findProject: Operation<'project.find'> = async (work, { folder }) => {
  const place = await findProjectAt(work, folder);
  return place && summariseProject(work, place.entry);
};

export async function summariseProject(work: Work, entry: CatalogEntry): Promise<ProjectSummary> {
  const { id, name, root } = entry;
  try {
    const [{ store }, branch] = await Promise.all([work.projects.open(id), branchOf(entry)]);
    const current = store.count('task', currentTasksFilter(work));
    const message = String(
      msg`${root} is gone. If ${name} was moved or renamed, relink it to its new folder.`,
    );
    const problem = fs.existsSync(root) ? undefined : { code: 'directory-missing' as const, message };
    return { id, name, root, branch, current, history: store.count('task') - current, problem };
  } catch (error) {
    const problem = {
      code: error instanceof DevamError ? error.code : 'internal',
      message: messageOf(error),
    };
    return { id, name, root, current: 0, history: 0, problem };
  }
}

/** The projects are read after every event. Asking git each time would be most of its cost. */
const branchLifeMs = 2000;
const branches = new Map<string, { at: number; branch: Promise<string | undefined> }>();

function branchOf({ root, repository }: CatalogEntry): Promise<string | undefined> {
  if (!repository) return Promise.resolve(undefined);
  const known = branches.get(root);
  if (known && Date.now() - known.at < branchLifeMs) return known.branch;
  const branch = positionOf(root, ownEnvironment()).then(
    (position) => position.branch,
    () => undefined,
  );
  branches.set(root, { at: Date.now(), branch });
  return branch;
}

/** The tasks that are live or may need the person, found by index and not by reading every task. */
function activeTasks(project: OpenProject) {
  const { store } = project;
  const latest = { order: '-inserted', limit: mostOfAKind, onePer: 'taskId' } as const;
  const reasons = [
    ...store.pick('launch', ['taskId']),
    ...store.pick('run', ['taskId'], { checkDue: 'now' }),
    ...store.pick('turn', ['taskId'], { unseen: true }, latest),
    ...store.pick('message', ['taskId'], { state: ['queued', 'held'] }, latest),
    ...store.pick('finding', ['taskId'], { state: 'open' }, latest),
  ];
  const id = [...new Set(reasons.map(({ taskId }) => taskId))];
  return store.find('task', { id }).map((task) => summariseTask({ project, task }));
}

export const findWriter: Operation<'task.writing'> = async (work, { directory }) => {
  const place = await findProjectAt(work, directory);
  if (!place) return undefined;
  return activeTasks(await work.projects.open(place.entry.id)).find(({ runs }) =>
    runs.some(
      (run) =>
        run.role === 'work' &&
        run.directory === place.checkout &&
        (isBusy(run.standing) || run.standing === 'waiting'),
    ),
  );
};
