import type { Language } from '../../contract/language';
import type { TaskSummary } from '../../contract/summaries';
import type { OpenProject } from '../projects/open-project';
import { summariseTask } from './task-summary';

/** Of each reason to look at a task, a project shows this many of the latest. The rest surface as those are cleared. */
const mostOfAKind = 100;

/** The tasks that are live or may need the person, found by index and not by reading every task. */
export function stirringTasks(project: OpenProject, language: Language): TaskSummary[] {
  const { store } = project;
  const latest = { order: '-inserted', limit: mostOfAKind } as const;
  const reasons = [
    ...store.pick('launch', ['taskId']),
    ...store.pick('turn', ['taskId'], { unseen: true }, latest),
    ...store.pick('message', ['taskId'], { state: ['queued', 'held'] }, latest),
    ...store.pick('finding', ['taskId'], { state: 'open' }, latest),
  ];
  const id = [...new Set(reasons.map(({ taskId }) => taskId))];
  return store.find('task', { id }).map((task) => summariseTask({ project, task }, language));
}
