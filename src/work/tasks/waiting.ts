import type { Waiting } from '../../contract/summaries';
import { joined, msg, Phrase, recorded, type Text, type WithPhrases } from '../../i18n/phrase';
import { closingQuestion } from '../../memory/replies';
import { isBusy } from '../../model/session';
import type { Task } from '../../model/task';
import { oneLine } from '../../model/text';
import type { OpenProject, TaskContext } from '../core/projects';
import {
  currentRun,
  detailOf,
  isChecking,
  lastCheckIn,
  readRun,
  runsOf,
  type RunState,
} from '../core/run-state';
import { followRedirects } from '../core/task-state';

/** What keeps a task from starting. */
export interface Obstacle {
  state: Waiting['state'];
  text: Text;
  /** It only passes on what the person knows or is told of an earlier task. */
  isEcho?: boolean;
}

/** How long no task starts with an agent that was refused with no word of when to try again. */
const refusalMs = 30 * 60_000;
/** How many of a project's latest turns are searched for such a refusal. */
const recentTurns = 10;

/** Decides which of a project's tasks may start. It remembers what it reads, so make one for each look at the record. */
export class StartGate {
  private readonly predecessors = new Map<string, Obstacle | undefined>();
  private busy: Set<string> | undefined;

  constructor(
    private readonly project: OpenProject,
    private readonly now = Date.now(),
  ) {}

  /** How a task stands that has not started, or has a schedule. */
  describe(task: Task): WithPhrases<Waiting> {
    const { startsAt, repeats } = task;
    const { state, text } = this.settingUp(task) ??
      this.obstacleTo(task) ?? { state: 'queued', text: msg`About to start.` };
    return {
      state,
      text,
      after: this.predecessorOf(task)?.task.number,
      startsAt,
      repeats,
      latest: repeats && this.latestCopyOf(task)?.number,
    };
  }

  /** Nothing, when the task is to start now. */
  obstacleTo(task: Task): Obstacle | undefined {
    const { startsAt, repeats, startFailure } = task;
    if (task.proposed) return { state: 'proposed', text: msg`Proposed by ${recorded(task.goalBy ?? '')}.` };
    if (startFailure) return held(joined([msg`It could not start.`, recorded(startFailure)]));
    if (!task.queued) return this.notAskedFor(task);
    if (startsAt !== undefined && startsAt > this.now) {
      const time = dateAndTime(startsAt, repeats?.timeZone);
      return { state: 'scheduled', text: repeats ? msg`Next on ${time}.` : msg`Starts on ${time}.` };
    }
    if (repeats) return this.earlierCopy(task);
    return this.unfinishedPredecessor(task) ?? this.usageLimit(task) ?? this.noRoom(task);
  }

  /** The ids of the tasks that count against `devam.maxRunning`. */
  atWork(): Set<string> {
    const { store } = this.project;
    this.busy ??= new Set(
      [
        ...store.find('run', { id: store.pick('launch', ['runId']).map(({ runId }) => runId) }),
        ...store.find('run', { checkDue: 'now' }),
        ...store.find('run', { resumesAt: { from: 0 } }),
      ].flatMap((run) => (this.takesAPlace(readRun(store, run)) ? run.taskId : [])),
    );
    return this.busy;
  }

  private settingUp({ id, repeats }: Task): Obstacle | undefined {
    if (repeats || !this.project.settingUp.has(id)) return undefined;
    return { state: 'queued', text: msg`Its worktree is being set up.` };
  }

  /** An agent with no signals may never end its turn. It counts only if Devam started it, so that open shells do not. */
  private takesAPlace(state: RunState): boolean {
    if (state.standing !== 'running') return goesOnByItself(state) || state.standing === 'waiting';
    return this.project.store.get('task', state.run.taskId)?.queuedOn !== undefined;
  }

  private notAskedFor(task: Task): Obstacle {
    if (task.startsAt !== undefined) return { state: 'paused', text: msg`Paused.` };
    const after = this.predecessorOf(task)?.task.number;
    return { state: 'written', text: after ? msg`Written down, after #${after}.` : msg`Written down.` };
  }

  private latestCopyOf({ id }: Task): Task | undefined {
    return this.project.store.first('task', { from: id }, { order: '-inserted' });
  }

  /** A schedule never has two tasks at work, and does not pile up tasks that cannot start. */
  private earlierCopy(schedule: Task): Obstacle | undefined {
    const { store } = this.project;
    const latest = this.latestCopyOf(schedule);
    if (latest?.status === 'open' && latest.startFailure)
      return held(msg`#${latest.number} could not start. Start it or archive it.`);
    const atWork = store.find('task', { id: [...this.atWork()] });
    const busy = latest?.queued ? latest : atWork.find(({ id, from }) => [id, from].includes(schedule.id));
    return busy && { state: 'scheduled', text: msg`Due, and waits for #${busy.number} to end.` };
  }

  private predecessorOf({ id, after }: Task): TaskContext | undefined {
    const task = after === undefined ? undefined : this.project.store.get('task', after);
    const context = task && followRedirects({ project: this.project, task });
    return context?.task.id === id ? undefined : context;
  }

  private unfinishedPredecessor(task: Task): Obstacle | undefined {
    if (task.after === undefined) return undefined;
    if (this.project.store.count('task', { id: task.after }) === 0)
      return held(msg`The task that it was to follow has been deleted.`);
    const predecessor = this.predecessorOf(task);
    if (!predecessor) return undefined;
    const { id, number } = predecessor.task;
    if (!this.predecessors.has(id)) {
      // A merge can close a circle, and then this is what comes back round.
      this.predecessors.set(id, held(msg`It and #${number} wait for each other.`));
      this.predecessors.set(id, this.whyNotDone(predecessor));
    }
    const obstacle = this.predecessors.get(id);
    // The person may still be steering a task that they started, so its first good turn is not its end.
    const { status, queuedOn, untilGreen } = predecessor.task;
    const needsNoMark =
      status === 'done' || queuedOn !== undefined || untilGreen || task.queued === 'backlog';
    return needsNoMark || obstacle?.state === 'held'
      ? obstacle
      : echo(msg`Starts when you mark #${number} done.`);
  }

  /** Nothing, when the task is marked done, or its agent has finished and nothing speaks against its work. */
  private whyNotDone(context: TaskContext): Obstacle | undefined {
    const { store } = this.project;
    const { task } = context;
    const { number } = task;
    const onItsWay = { state: 'queued', text: msg`Starts when #${number} is done.` } as const;
    if (task.status === 'done') return undefined;
    if (task.status === 'archived') return held(msg`#${number} was archived before it was marked done.`);

    const runs = runsOf(context);
    const states = runs.map((run) => readRun(store, run));
    const current = states.find(({ run }) => run === currentRun(context, runs));
    if (!current) {
      const { state } = this.settingUp(task) ?? this.obstacleTo(task) ?? onItsWay;
      if (state === 'queued' || state === 'scheduled') return { ...onItsWay, state };
      return echo(state === 'held' ? msg`#${number} is held.` : msg`#${number} has not been started.`);
    }
    if (task.queued || states.some(goesOnByItself)) return onItsWay;
    if (states.some(({ standing }) => standing === 'waiting')) return echo(msg`#${number} waits for you.`);
    const fault = faultIn(context, current);
    return fault === undefined ? undefined : held(fault);
  }

  private usageLimit(task: Task): Obstacle | undefined {
    const { store } = this.project;
    const agent = task.agent ?? this.project.entry().settings.defaultAgent;
    const resumesAt = store.first('run', { resumesAt: { from: 0 }, agent })?.resumesAt;
    // The person may know better: a task that was asked for after the refusal gets its try.
    const since = { endedAt: { from: Math.max(this.now - refusalMs, task.touchedAt) } };
    const { failure, endedAt = 0 } =
      store
        .pick('turn', ['runId', 'failure', 'endedAt'], since, { order: '-endedAt', limit: recentTurns })
        .find(({ runId }) => store.count('run', { id: runId, agent }) > 0) ?? {};
    const until =
      resumesAt ??
      (failure?.kind === 'usage-limit' && failure.resetsAt === undefined ? endedAt + refusalMs : undefined);
    if (until !== undefined)
      return { state: 'queued', text: msg`Waits for a usage limit to reset, until ${dateAndTime(until)}.` };
    return failure?.kind === 'log-in'
      ? held(msg`Its agent is not logged in. Log in, and continue the task that failed.`)
      : undefined;
  }

  /** A task with a time of its own starts at that time, however many are at work. */
  private noRoom({ startsAt }: Task): Obstacle | undefined {
    const { maxRunning } = this.project.entry().settings;
    if (startsAt !== undefined || this.atWork().size < maxRunning) return undefined;
    return { state: 'queued', text: msg`Waits for its turn: devam.maxRunning is ${maxRunning}.` };
  }
}

/** Whether the task has yet to start, or starts others. */
export function isWaiting({ project, task }: TaskContext): boolean {
  if (task.status !== 'open') return false;
  return task.repeats !== undefined || project.store.count('run', { taskId: task.id }) === 0;
}

export function inBacklogOrder(a: Task, b: Task): number {
  return (a.position ?? a.number) - (b.position ?? b.number);
}

const held = (text: Text): Obstacle => ({ state: 'held', text });
const echo = (text: Text): Obstacle => ({ ...held(text), isEcho: true });

function goesOnByItself(state: RunState): boolean {
  return isBusy(state.standing) || isChecking(state) || state.run.resumesAt !== undefined;
}

/** Why the work of a run at rest is nothing to build on. */
function faultIn(context: TaskContext, state: RunState): Text | undefined {
  const { store } = context.project;
  const { id: taskId, number } = context.task;
  const { run, standing, lastTurn } = state;
  if (standing === 'running')
    return msg`The agent of #${number} gives no signals. This starts when it exits, or you mark #${number} done.`;
  if (standing === 'failed') return joined([msg`#${number} failed.`, detailOf(state)]);
  if (lastTurn?.state !== 'completed') return msg`#${number} was stopped before it had finished.`;
  if (store.count('message', { taskId, state: ['queued', 'held'] }) > 0)
    return msg`#${number} has messages that were not sent.`;
  if (run.checkDue) return msg`The check of #${number} has not run yet.`;
  if (lastCheckIn(runsOf(context), run)?.check?.passed === false) return msg`The check of #${number} failed.`;
  // After work, a closing question is an offer of more. In place of work, it needs an answer.
  if (store.count('file', { taskId }) > 0) return undefined;
  const question = closingQuestion(store.get('turn', lastTurn.id)?.answer ?? '');
  return question ? msg`#${number} ended with a question: ${oneLine(question, 200)}` : undefined;
}

function dateAndTime(time: number, timeZone?: string): Phrase {
  const day = { weekday: 'short', day: 'numeric', month: 'short' } as const;
  const format = {
    ...day,
    hour: '2-digit',
    minute: '2-digit',
    hourCycle: 'h23',
    timeZoneName: 'short',
    timeZone,
  } as const;
  return new Phrase((language) => new Date(time).toLocaleString(language, format));
}
