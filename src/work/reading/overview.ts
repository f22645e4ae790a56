import type { Language } from '../../contract/language';
import type { TaskSummary } from '../../contract/summaries';
import { isBusy } from '../../model/standing';
import type { OpenProject } from '../projects/open-project';
import { findProjectAt } from '../projects/project-at';
import type { Operation } from '../work';
import { byUrgency } from './need';
import { summariseProject } from './project-summary';
import { summariseTask } from './task-summary';

/** Of each reason to look at a task, a project shows this many of the latest. The rest surface as those are cleared. */
const mostOfAKind = 100;

export const overview: Operation<'overview'> = async (work, _nothing, { caller: { language } }) => {
  const projects = await Promise.all(
    work.projects.catalog.projects().map((entry) => summariseProject(work, entry)),
  );
  const focus = work.person.get().focus;
  const focused = focus && (await work.projects.findTask(focus.task));
  const stirring = (await work.projects.all()).flatMap((project) => stirringTasks(project, language));
  const needs = stirring.flatMap((task) => (task.need ? [{ task, need: task.need }] : []));
  return {
    projects,
    needsYou: needs.sort((a, b) => byUrgency(a.need, b.need)).map(({ task }) => task),
    live: stirring.filter(({ runs }) => runs.some(({ launch }) => launch)),
    focus: focused && { ...focus, task: summariseTask(focused, language) },
  };
};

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

/** The tasks that are live or may need the person, found by index and not by reading every task. */
function stirringTasks(project: OpenProject, language: Language): TaskSummary[] {
  const { store } = project;
  const latest = { order: '-inserted', limit: mostOfAKind } as const;
  const reasons = [
    ...store.pick('launch', ['taskId']),
    ...store.pick('turn', ['taskId'], { unseen: true }, latest),
    ...store.pick('message', ['taskId'], { state: 'queued' }, latest),
    ...store.pick('finding', ['taskId'], { state: 'open' }, latest),
  ];
  const id = [...new Set(reasons.map(({ taskId }) => taskId))];
  return store.find('task', { id }).map((task) => summariseTask({ project, task }, language));
}
