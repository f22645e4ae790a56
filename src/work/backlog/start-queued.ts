import { createHash } from 'node:crypto';
import { Caller } from '../../contract/operations/callers';
import { joined, msg } from '../../i18n/phrase';
import { DevamError, messageOf, textOf } from '../../model/errors';
import { currentGoal, type Task } from '../../model/task';
import { systemClock } from '../../platform/clock';
import { put } from '../../store/change';
import { surveyAgents } from '../core/agents';
import { requireReachable } from '../core/connections';
import type { OpenProject, TaskContext } from '../core/projects';
import { reconcile, type Reconciler } from '../core/reconcile';
import { readRun, runsOf } from '../core/run-state';
import { StartStopped } from '../core/stoppable';
import { freshTask, withTask } from '../core/task-state';
import { perWork, type Work } from '../core/work';
import { resumeRun } from '../runs/resume-run';
import { agentForTask, firstPlace, startRun } from '../runs/start-run';
import { queueOf } from '../runs/sync-keeper';
import { newTask } from '../tasks/create-task';
import { nextTime } from '../tasks/times';
import { inBacklogOrder, isWaiting, StartGate, type Obstacle } from '../tasks/waiting';

/** A timer does not count the time that the computer sleeps, so the clock is read again this often. */
const lookAgainMs = 60_000;

/** The one failure to start that mends itself. */
const untrusted = String(msg`No trusted window has its project open.`);

/** What each queued task of a project waits for, by its id. */
type Reasons = Map<string, Obstacle | undefined>;

export const starterOf = perWork((work) => new Starter(work));

/** Starts each queued task once nothing is in its way. */
class Starter {
  private readonly reconciler: Reconciler;
  private readonly starting = new Set<string>();
  /** By project: what each of its queued tasks was last seen to wait for, and the timer of its next look. */
  private readonly watched = new Map<string, { reasons: Reasons; cancel: () => void }>();

  constructor(private readonly work: Work) {
    this.reconciler = reconcile(work, (project) => this.startWhatCan(project));
  }

  /** Whether a task waits to start by itself, which it can only do while an owner runs. */
  get hasWork(): boolean {
    return this.watched.size > 0;
  }

  close(): void {
    this.reconciler.close();
    for (const { cancel } of this.watched.values()) cancel();
  }

  private async startWhatCan(project: OpenProject): Promise<void> {
    const { work } = this;
    const isTrusted = await project.environment().then(Boolean, () => false);
    if (this.reconciler.closed) return;

    const tasks = project.store
      .find('task', { queued: ['alone', 'backlog'], status: 'open' })
      .sort(inBacklogOrder);
    const now = work.options.now();
    const gate = new StartGate(project, now);
    const reasons: Reasons = new Map();
    // What an earlier owner began to start has its place already.
    const begun = tasks.filter((task) => this.starting.has(task.id) || !isWaiting({ project, task }));
    for (const { id, repeats } of begun) if (!repeats) gate.atWork().add(id);
    for (const task of tasks.filter(({ id }) => !this.starting.has(id))) {
      const obstacle = begun.includes(task) ? undefined : gate.obstacleTo(task);
      reasons.set(task.id, obstacle);
      if (task.startFailure === untrusted) {
        if (isTrusted) project.commit(task, [put('task', { ...task, startFailure: undefined })]);
      } else if (!obstacle && !isTrusted) {
        project.commit(task, [put('task', { ...task, startFailure: untrusted })]);
      } else if (!obstacle) {
        if (!task.repeats) gate.atWork().add(task.id);
        this.start({ project, task });
      }
    }
    this.watch(project, tasks, reasons, now);
  }

  /** Tells the surfaces of each task whose wait has changed through another task, and sets the time of the next look. */
  private watch(project: OpenProject, tasks: Task[], reasons: Reasons, now: number): void {
    const { options, projects, notices } = this.work;
    const earlier = this.watched.get(project.id);
    earlier?.cancel();
    this.watched.delete(project.id);
    if (tasks.length === 0) return;

    const delays = tasks.flatMap(({ startsAt = 0 }) => (startsAt > now ? startsAt - now : []));
    const setTimer = options.after ?? systemClock.after.bind(systemClock);
    this.watched.set(project.id, {
      reasons,
      cancel: setTimer(Math.min(lookAgainMs, ...delays), this.reconciler.again),
    });
    const told = new Set<string>();
    for (const task of tasks) {
      const [before, after] = [earlier?.reasons.get(task.id), reasons.get(task.id)];
      const reason = String(after?.text);
      if (reason === String(before?.text)) continue;
      projects.changes.emit(task.number);
      // Whoever queues a task that is held from the start reads that in the answer.
      const isNews = earlier?.reasons.has(task.id) && after?.state === 'held' && !after.isEcho;
      if (!isNews || told.has(reason)) continue;
      told.add(reason);
      notices.tell({ project, task }, undefined, joined([msg`It is held.`, after.text]));
    }
  }

  private start({ project, task: { id, number } }: TaskContext): void {
    const { work } = this;
    this.starting.add(id);
    withTask(work, number, async (context) => {
      // The person may have stopped or closed it while this waited for its lock.
      if (!context.task.queued) return;
      try {
        await (context.task.repeats ? makeCopy(work, context) : startFirstRun(work, context));
      } catch (error) {
        if (this.reconciler.closed || error instanceof StartStopped) return;
        // Once it has a run, that shows the failure.
        const startFailure = isWaiting(context) && freshTask(context).queued ? messageOf(error) : undefined;
        project.commit(context.task, [put('task', { ...unqueued(context), startFailure })]);
        if (startFailure)
          work.notices.tell(context, undefined, joined([msg`It could not start.`, textOf(error)]));
      }
    })
      .catch((error: unknown) => this.reconciler.backOff(`Starting task ${number}`, error))
      .finally(() => {
        this.starting.delete(id);
        this.reconciler.again();
      });
  }
}

/** The task stays queued until its agent has been launched, so that a kill at any point leaves it to the next owner. */
async function startFirstRun(work: Work, context: TaskContext): Promise<void> {
  const { project, task } = context;
  const [run] = runsOf(context);
  if (run) {
    const neverGotIt = queueOf(project, run.id)[0]?.id === run.id;
    if (neverGotIt && readRun(project.store, run).standing !== 'failed') await resumeRun(work, context, run);
  } else {
    const caller = Caller.parse({ channel: task.queuedOn ?? 'cli', trusted: true });
    const agent = await agentForTask(work, context);
    requireReachable(agent, caller);
    // Before a worktree is made and set up for nothing.
    const problem = (await surveyAgents(work, project.entry())).find(({ id }) => id === agent.id)?.problem;
    if (problem) throw new DevamError('agent-missing', problem);
    // The id names the worktree too, so one that a killed owner had begun is taken up again.
    const words = {
      id: idFrom(task.id, task.touchedAt),
      text: currentGoal(task),
      route: String(msg`its turn came`),
    };
    const place = task.queued === 'backlog' ? 'fresh' : firstPlace(task);
    await startRun(
      work,
      context,
      { agent, place, words, unattended: true },
      { caller, send: () => Promise.resolve() },
    );
  }
  project.commit(task, [put('task', unqueued(context))]);
}

/** One commit writes down the copy and moves the schedule on, past every time that was missed. */
async function makeCopy(work: Work, context: TaskContext): Promise<void> {
  const now = work.options.now();
  const { repeats, startsAt: due = now } = context.task;
  if (!repeats || due > now) return;
  const next = await nextTime(repeats, now);
  const schedule = freshTask(context);
  if (!schedule.queued || schedule.startsAt !== due) return;

  const { goal, goalBy, amendment, title, titledBy, notes, issue, directory, addDirs } = schedule;
  const { attachments, agent, options, apart, untilGreen, queuedOn } = schedule;
  const copy = newTask(work, {
    id: idFrom(schedule.id, due),
    ...{ goal, goalBy, amendment, title, titledBy, notes, issue, directory, addDirs },
    ...{ attachments, agent, options, apart, untilGreen, queuedOn },
    from: schedule.id,
    queued: 'alone',
    startsAt: due,
  });
  const over = next === undefined && ({ status: 'done', closedAt: now, queued: undefined } as const);
  context.project.commit(undefined, [
    put('task', copy),
    put('task', { ...schedule, startsAt: next, touchedAt: now, ...over }),
  ]);
}

function unqueued(context: TaskContext): Task {
  const task = freshTask(context);
  return { ...task, queued: undefined, startsAt: isWaiting(context) ? task.startsAt : undefined };
}

/** The same id for the same cause, however often and by whichever owner it is asked for. */
export function idFrom(...cause: (string | number)[]): string {
  return createHash('sha256').update(cause.join('\0')).digest('hex').slice(0, 20);
}
