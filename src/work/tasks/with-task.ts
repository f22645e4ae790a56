import { DevamError } from '../../model/errors';
import type { Task } from '../../model/task';
import type { Held } from '../projects/open-project';
import type { Work } from '../work';

/** Runs `action` on a task once no other slow change to it is under way. */
export function withTask<T>(work: Work, number: number, action: (held: Held) => Promise<T>): Promise<T> {
  return work.queue.run(number, async () => action(await work.projects.task(number)));
}

/** The task as the store has it now. An agent may have renamed it during an `await`. */
export function freshTask({ project, task }: Held): Task {
  const fresh = project.store.get('task', task.id);
  if (!fresh) throw new DevamError('not-found', `Task #${task.number} was deleted.`);
  return fresh;
}

/** The task, open, as of something that the person did at `at`. */
export function touched(held: Held, at: number): Task {
  return { ...freshTask(held), status: 'open', closedAt: undefined, touchedAt: at };
}

/** Resolves once `holds` is true. It is asked now, and after every change to the task. */
export function whenTask(
  work: Work,
  number: number,
  holds: () => boolean,
  signal?: AbortSignal,
): Promise<void> {
  return new Promise((resolve, reject) => {
    const look = (changed: number | undefined) => {
      try {
        if ((changed !== undefined && changed !== number) || !holds()) return;
        resolve();
      } catch (error) {
        reject(error instanceof Error ? error : new Error(String(error)));
      }
      stop();
    };
    const stop = work.projects.changes.add(look);
    signal?.addEventListener('abort', () => {
      stop();
      resolve();
    });
    look(number);
  });
}
