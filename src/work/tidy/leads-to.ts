import type { Task } from '../../model/task';
import type { Held } from '../projects/open-project';

/** What is left of a merged task is archived under this title. */
export const pointerTitle = (into: number) => `Merged into #${into}`;

export function mergedInto(task: Pick<Task, 'mergedInto'>): number | undefined {
  return task.mergedInto;
}

/** The task itself, or the one that it was merged into in the end. */
export function leadsTo({ project, task }: Held): Held {
  const passed = new Set([task]);
  for (const each of passed) {
    const number = mergedInto(each);
    const known = [...passed].some((one) => one.number === number);
    const next = number === undefined || known ? undefined : project.store.first('task', { number });
    if (next) passed.add(next);
  }
  return { project, task: [...passed].at(-1) ?? task };
}
