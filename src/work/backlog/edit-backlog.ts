import type { Caller } from '../../contract/operations/callers';
import { counted, joined, msg } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import { labelOf, type Task } from '../../model/task';
import { put } from '../../store/change';
import { baseIn } from '../changes/make-worktree';
import { requireReachable } from '../core/connections';
import type { OpenProject, TaskContext } from '../core/projects';
import { stopSetup } from '../core/stoppable';
import { earlierTasks } from '../core/task-state';
import type { Operation, Work } from '../core/work';
import { agentForTask } from '../runs/start-run';
import { predecessorNamed, requireCheck } from '../tasks/create-task';
import { summariseTask } from '../tasks/task-summary';
import { nextTime } from '../tasks/times';
import { inBacklogOrder, isWaiting, StartGate } from '../tasks/waiting';

export const listBacklog: Operation<'backlog.list'> = (work, { project }) => list(work, project, backlogOf);

export const listSchedules: Operation<'schedule.list'> = async (work, { project }) =>
  (await list(work, project, schedulesOf)).sort(
    (a, b) => (a.waiting?.startsAt ?? 0) - (b.waiting?.startsAt ?? 0),
  );

export const moveTask: Operation<'backlog.move'> = async (work, { task: number, before }) => {
  const { project, task } = await inBacklog(work, number);
  const others = backlogOf(project).filter(({ id }) => id !== task.id);
  const at = before === undefined ? others.length : others.findIndex((other) => other.number === before);
  if (at < 0)
    throw new DevamError('bad-input', msg`#${before ?? ''} is not another task of this project's backlog.`);
  // The tasks swap the places that they had, so one that is written down later still comes last.
  const places = backlogOf(project).map(({ position, number }) => position ?? number);
  const moved = others
    .toSpliced(at, 0, task)
    .flatMap((each, index) =>
      places[index] === (each.position ?? each.number) ? [] : { ...each, position: places[index] },
    );
  project.commit(
    undefined,
    moved.map((each) => put('task', each)),
  );
  return { tasks: [number], summary: msg`${labelOf(task)} is number ${at + 1} in the backlog.` };
};

export const setPredecessor: Operation<'backlog.after'> = async (work, { task: number, after }) => {
  const { project } = await unstarted(work, number);
  const predecessor = after === undefined ? undefined : await predecessorNamed(work, project, after);
  const context = await unstarted(work, number);
  const { task } = context;
  if (task.repeats)
    throw new DevamError('bad-input', msg`A task that repeats cannot also wait for another task.`);

  const earlier = predecessor ? earlierTasks({ project, task: predecessor }, (each) => each.after) : [];
  const chain = [predecessor?.number, ...earlier.map((each) => each.task.number)];
  if (chain.includes(number)) {
    const circle = [number, ...chain.slice(0, chain.indexOf(number) + 1)]
      .map((each) => `#${each}`)
      .join(' → ');
    throw new DevamError('bad-input', msg`That would be a circle, in which nothing could start: ${circle}.`);
  }
  return change(work, context, { after: predecessor?.id });
};

export const acceptProposal: Operation<'backlog.accept'> = async (work, { task }) =>
  change(work, await unstarted(work, task), { proposed: undefined });

/** It takes what is written down now. A task that is added later was not asked for, and waits. */
export const workThrough: Operation<'backlog.work'> = async (
  work,
  { project: id, untilGreen },
  { caller },
) => {
  const project = await work.projects.open(id);
  const wanted = () => backlogOf(project).filter(({ proposed }) => !proposed);
  if (untilGreen) requireCheck(project);
  const checked = wanted();
  if (checked.length === 0)
    return { tasks: [], summary: msg`Nothing is written down, so nothing was started.` };
  await baseIn(project.entry().root, await project.environment());
  for (const task of new Map(checked.map((each) => [each.agent, each])).values())
    await requireStartable(work, { project, task }, caller);

  const tasks = wanted().filter((task) => checked.some((each) => each.id === task.id));
  const queued = {
    queued: 'backlog',
    queuedOn: caller.channel,
    startFailure: undefined,
    touchedAt: work.options.now(),
  } as const;
  project.commit(
    undefined,
    tasks.map((task) => put('task', { ...task, ...queued, untilGreen: untilGreen || task.untilGreen })),
  );
  const proposals = backlogOf(project).length - tasks.length;
  const { maxRunning } = project.entry().settings;
  const summary = joined([
    msg`Working through ${counted(tasks.length, 'task')}, each in a worktree and at most ${maxRunning} at once.`,
    proposals > 0 && msg`Left for you to accept: ${counted(proposals, 'proposal')}.`,
  ]);
  return { tasks: tasks.map(({ number }) => number), summary };
};

export const stopWorking: Operation<'backlog.stop'> = async (work, { project: id }) => {
  const project = await work.projects.open(id);
  const tasks = backlogOf(project).filter(({ queued }) => queued);
  project.commit(
    undefined,
    tasks.map((task) => put('task', { ...task, queued: undefined })),
  );
  for (const { number } of tasks) stopSetup(work, number);
  const summary =
    tasks.length > 0
      ? msg`${counted(tasks.length, 'task')} will not start. What has started goes on.`
      : msg`No task of the backlog was waiting to start.`;
  return { tasks: tasks.map(({ number }) => number), summary };
};

export const pauseSchedule: Operation<'schedule.pause'> = async (
  work,
  { task: number, paused },
  { caller },
) => {
  const context = await scheduled(work, number);
  if (paused) {
    stopSetup(work, number);
    return change(work, context, { queued: undefined });
  }
  if (context.task.queued) return change(work, context, {});
  await requireStartable(work, context, caller);
  const { repeats, startsAt } = context.task;
  const next = repeats ? await nextTime(repeats, work.options.now()) : startsAt;
  if (next === undefined)
    throw new DevamError('conflict', msg`The time "${repeats?.cron ?? ''}" never comes.`);
  const resumed = {
    queued: 'alone',
    queuedOn: caller.channel,
    startsAt: next,
    startFailure: undefined,
  } as const;
  return change(work, await scheduled(work, number), resumed);
};

export const deleteSchedule: Operation<'schedule.delete'> = async (work, { task: number }) => {
  const { project, task } = await scheduled(work, number);
  stopSetup(work, number);
  const now = work.options.now();
  const unscheduled = { ...task, queued: undefined, startsAt: undefined, repeats: undefined, touchedAt: now };
  // A task that the person has worked in is more than its schedule.
  const isEmpty = project.store.count('run', { taskId: task.id }) === 0;
  project.commit(task, [
    put('task', isEmpty ? { ...unscheduled, status: 'archived', closedAt: now } : unscheduled),
  ]);
  return { tasks: [number], summary: msg`Deleted the schedule of ${labelOf(task)}.` };
};

function backlogOf({ store }: OpenProject): Task[] {
  return store
    .tasksWithNoRun()
    .filter(({ startsAt }) => startsAt === undefined)
    .sort(inBacklogOrder);
}

function schedulesOf(project: OpenProject): Task[] {
  return project.store.find('task', { startsAt: { from: 0 } }).filter((task) => isWaiting({ project, task }));
}

async function list(work: Work, id: string | undefined, tasksOf: (project: OpenProject) => Task[]) {
  const projects = id === undefined ? await work.projects.all() : [await work.projects.open(id)];
  return projects.flatMap((project) => {
    const gate = new StartGate(project, work.options.now());
    return tasksOf(project).map((task) => summariseTask({ project, task }, gate));
  });
}

function change(work: Work, { project, task }: TaskContext, fields: Partial<Task>) {
  const changed = { ...task, ...fields };
  project.commit(task, [put('task', changed)]);
  const { text } = new StartGate(project, work.options.now()).describe(changed);
  return { tasks: [task.number], summary: joined([`${labelOf(task)}:`, text]) };
}

async function requireStartable(work: Work, context: TaskContext, caller: Caller): Promise<void> {
  requireReachable(await agentForTask(work, context), caller);
}

async function unstarted(work: Work, number: number): Promise<TaskContext> {
  const context = await work.projects.task(number);
  if (isWaiting(context)) return context;
  throw new DevamError('conflict', msg`#${number} is not in the backlog: it has been started or closed.`);
}

async function inBacklog(work: Work, number: number): Promise<TaskContext> {
  const context = await unstarted(work, number);
  if (context.task.startsAt === undefined) return context;
  throw new DevamError(
    'conflict',
    msg`#${number} starts at a time of its own, so it has no place in the backlog.`,
  );
}

async function scheduled(work: Work, number: number): Promise<TaskContext> {
  const context = await work.projects.task(number);
  if (context.task.startsAt !== undefined && isWaiting(context)) return context;
  throw new DevamError('not-found', msg`#${number} has no schedule.`);
}
