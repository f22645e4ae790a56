import { DevamError } from '../../model/errors';
import { perWork } from '../per-work';
import type { Work } from '../work';

/** By task. A set-up holds its task's queue, so a task has one at most. */
const setupsOf = perWork(() => new Map<number, { run: number; controller: AbortController }>());

/** Ends the set-up of a task's worktree, and says if there was one. Call it before the task's queue is waited for. */
export function stopSetup(work: Work, task: number, run?: number): boolean {
  const setup = setupsOf(work).get(task);
  if (!setup || (run !== undefined && run !== setup.run)) return false;
  setup.controller.abort(new SetupStopped());
  return true;
}

/** Runs `setUp` where `stopSetup` can reach it. Once stopped it throws, so that no agent starts after it. */
export async function stoppable<T>(
  work: Work,
  { task, run }: { task: number; run: number },
  setUp: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  setupsOf(work).set(task, { run, controller });
  try {
    const outcome = await setUp(controller.signal);
    controller.signal.throwIfAborted();
    return outcome;
  } finally {
    setupsOf(work).delete(task);
  }
}

export class SetupStopped extends DevamError {
  constructor() {
    super(
      'conflict',
      "The worktree's set-up was stopped, so no agent was started. Ask again when you want it.",
    );
  }
}
