import { DevamError } from '../../model/errors';
import { perWork } from '../per-work';
import type { Work } from '../work';

/** By task. A set-up holds its task's queue, so a task has one at most. */
const setupsOf = perWork(
  () => new Map<number, { run: number; controller: AbortController; ended: Promise<unknown> }>(),
);

/** Ends the set-up of a task's worktree, and says if there was one. Call it before the task's queue is waited for. */
export function stopSetup(work: Work, task: number, run?: number): boolean {
  const setup = setupsOf(work).get(task);
  if (!setup || (run !== undefined && run !== setup.run)) return false;
  setup.controller.abort(new SetupStopped());
  return true;
}

/** Ends every set-up, and waits until each has cleared its worktree away. For an owner that is closing. */
export async function stopSetups(work: Work): Promise<void> {
  const setups = [...setupsOf(work).values()];
  for (const { controller } of setups) controller.abort(new SetupStopped());
  await Promise.allSettled(setups.map(({ ended }) => ended));
}

/** Runs `setUp` where `stopSetup` can reach it. Once stopped it throws, so that no agent starts after it. */
export async function stoppable<T>(
  work: Work,
  { task, run }: { task: number; run: number },
  setUp: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  const ended = setUp(controller.signal);
  setupsOf(work).set(task, { run, controller, ended });
  try {
    const outcome = await ended;
    controller.signal.throwIfAborted();
    return outcome;
  } finally {
    setupsOf(work).delete(task);
  }
}

class SetupStopped extends DevamError {
  constructor() {
    super(
      'conflict',
      "The worktree's set-up was stopped, so no agent was started. Ask again when you want it.",
    );
  }
}
