import type { Operation } from '../work';
import { byUrgency } from './need';
import { summariseProject } from './project-summary';
import { stirringTasks } from './stirring-tasks';
import { summariseTask } from './task-summary';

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
