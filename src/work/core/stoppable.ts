import { setImmediate } from 'node:timers/promises';
import { msg } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import { perWork, type Work } from './work';

/** A task, or one of its runs. */
interface Subject {
  task: number;
  run?: number;
}

/** A `set-up` is all that makes a worktree ready. A `command` is a teardown, or a check that the person asked for. */
type Kind = 'set-up' | 'command';

interface Stop extends Subject {
  /** Whether it has ended a set-up. That is settled once the task's lock has been taken. */
  reached: boolean;
}

const stateOf = perWork(() => ({
  underWay: new Set<Subject & { kind: Kind; controller: AbortController; ended: Promise<unknown> }>(),
  /** These also hold for a set-up that is ahead of them in the queue for their task's lock. */
  stops: new Set<Stop>(),
  isClosing: false,
}));

/** Runs something that may never end by itself, with a signal that the functions below abort. */
export async function stoppable<T>(
  work: Work,
  subject: Subject & { kind: Kind },
  action: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const { underWay, stops, isClosing } = stateOf(work);
  const early = subject.kind === 'set-up' ? [...stops].filter((stop) => covers(stop, subject)) : [];
  for (const stop of early) stop.reached = true;
  const controller = new AbortController();
  if (isClosing || early.length > 0) controller.abort();
  const entry = { ...subject, controller, ended: action(controller.signal) };
  underWay.add(entry);
  return entry.ended.finally(() => underWay.delete(entry));
}

/** Ends the set-up of a task's worktree. A set-up holds the task's lock, so call this before waiting for that. */
export function stopSetup(work: Work, task: number, run?: number): Readonly<Stop> {
  const { stops } = stateOf(work);
  const stop = { task, run, reached: abort(work, 'set-up', { task, run }) };
  if (work.locks.isBusy(task)) {
    stops.add(stop);
    void work.locks.run(task, () => Promise.resolve(stops.delete(stop)));
  }
  return stop;
}

export function stopCommands(work: Work, task: number, run?: number): void {
  abort(work, 'command', { task, run });
}

/** Ends all of them, and waits until each has cleared up. For an owner that is closing. */
export async function stopAll(work: Work): Promise<void> {
  const state = stateOf(work);
  state.isClosing = true;
  for (const { controller } of state.underWay) controller.abort();
  await Promise.allSettled([...state.underWay].map(({ ended }) => ended));
  // Their callers still read the record for their answers.
  await setImmediate();
}

export class StartStopped extends DevamError {
  constructor() {
    super(
      'conflict',
      msg`The worktree's set-up was stopped, so no agent was started. Ask again when you want it.`,
    );
  }
}

function abort(work: Work, kind: Kind, wanted: Subject): boolean {
  const found = [...stateOf(work).underWay].filter((each) => each.kind === kind && covers(wanted, each));
  for (const { controller } of found) controller.abort();
  return found.length > 0;
}

function covers({ task, run }: Subject, subject: Subject): boolean {
  return task === subject.task && (run === undefined || run === subject.run);
}
