import type { RelatedTask } from '../../contract/summaries';
import { msg } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import type { Run } from '../../model/run';
import type { Task } from '../../model/task';
import { put, type Change } from '../../store/change';
import type { TaskContext } from './projects';
import { runsNamed } from './run-state';
import type { Operation, Work } from './work';

/** Runs `action` on a task once no other slow change to it is under way. */
export function withTask<T>(
  work: Work,
  number: number,
  action: (context: TaskContext) => Promise<T>,
): Promise<T> {
  return work.locks.run(number, async () => action(await work.projects.task(number)));
}

/** The task as the store has it now. An agent may have renamed it during an `await`. */
export function freshTask({ project, task }: TaskContext): Task {
  const fresh = project.store.get('task', task.id);
  if (!fresh) throw new DevamError('not-found', msg`Task #${task.number} was deleted.`);
  return fresh;
}

/** The task after the person acted on it at `at`, which also reopens it. */
export function touched(context: TaskContext, at: number): Task {
  return { ...freshTask(context), status: 'open', closedAt: undefined, touchedAt: at };
}

/** The earlier tasks that this one's first agent was told of, less any that were deleted since. */
export function relatedTo(context: TaskContext): RelatedTask[] | undefined {
  const tasks = freshTask(context).related?.flatMap((id) => context.project.store.get('task', id) ?? []);
  return tasks?.length ? tasks.map(({ number, title }) => ({ number, title })) : undefined;
}

/** The tasks that this one follows, by `link` and then by theirs, the nearest first. */
export function earlierTasks(
  { project, task }: TaskContext,
  link: (task: Task) => string | undefined,
): TaskContext[] {
  const chain = [task];
  for (const each of chain) {
    const stored = project.store.get('task', link(each) ?? '');
    const earlier = stored && followRedirects({ project, task: stored }).task;
    if (earlier && !chain.some(({ id }) => id === earlier.id)) chain.push(earlier);
  }
  return chain.slice(1).map((each) => ({ project, task: each }));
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

/** Focuses what the person sent to or continued at `at`. An event from before their last move is ignored. */
export function moveFocus(work: Work, task: Task, run: Run | undefined, at: number): void {
  const person = work.person.get();
  if (person.focus && person.focus.at > at && person.focus.at <= work.options.now()) return;
  // A reviewer is spoken to only when it is addressed, so it never becomes the focus.
  const number = run?.role === 'work' ? run.number : undefined;
  work.person.set({ ...person, focus: { task: task.number, run: number, at } });
  work.projects.changes.emit(task.number);
}

export function dropFocus(work: Work, task: Task): void {
  const person = work.person.get();
  if (person.focus?.task === task.number) work.person.set({ ...person, focus: undefined });
}

export const markSeen: Operation<'task.seen'> = async (work, { task, run }) => {
  const context = await work.projects.task(task);
  context.project.commit(context.task, seenChanges(context, runsNamed(context, run)));
};

export function seenChanges({ project }: TaskContext, runs: Run[]): Change[] {
  const turns = project.store.find('turn', { runId: runs.map(({ id }) => id), unseen: true });
  return turns.map((turn) => put('turn', { ...turn, unseen: false }));
}

/** What is left of a merged task is archived under this title. */
export const redirectTitle = (into: number) => `Merged into #${into}`;

export function mergedInto(task: Pick<Task, 'mergedInto'>): number | undefined {
  return task.mergedInto;
}

/** The task itself, or the one that it was merged into in the end. */
export function followRedirects({ project, task }: TaskContext): TaskContext {
  const passed = new Set([task]);
  for (const each of passed) {
    const number = each.mergedInto;
    const known = [...passed].some((one) => one.number === number);
    const next = number === undefined || known ? undefined : project.store.first('task', { number });
    if (next) passed.add(next);
  }
  return { project, task: [...passed].at(-1) ?? task };
}
