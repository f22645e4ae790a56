import { joined, msg, type Text } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import { oneLine } from '../../model/text';
import { perWork, type Work } from '../core/work';
import { runCommand, type ShellCommand } from './shell-command';

/** Long enough for a cold install of a large project. A command that waits for input would otherwise never end. */
const timeoutMs = 15 * 60_000;
/** Installers print far faster than anyone reads. */
const reportEveryMs = 200;

const failures = {
  setUp: {
    unfinished: msg`The worktree's set-up command did not finish, and was ended.`,
    failed: (status: number) => msg`The worktree's set-up command failed with status ${status}.`,
  },
  tearDown: {
    unfinished: msg`The worktree's teardown command did not finish, and was ended.`,
    failed: (status: number) => msg`The worktree's teardown command failed with status ${status}.`,
  },
};

/** Runs the project's set-up or teardown command in a worktree, reporting its latest line. Resolves to why it failed, if it did. */
export async function runWorktreeCommand(
  kind: keyof typeof failures,
  { progress, ...request }: Omit<ShellCommand, 'onOutput'> & { progress: (text: Text) => void },
): Promise<Text | undefined> {
  progress(msg`Running ${oneLine(request.command)}`);
  let [lastLine, reportedAt] = ['', 0];
  const onOutput = (text: string) => {
    lastLine =
      oneLine(
        text
          .trimEnd()
          .split(/[\r\n]/)
          .at(-1) ?? '',
      ) || lastLine;
    if (Date.now() - reportedAt < reportEveryMs) return;
    reportedAt = Date.now();
    progress(lastLine);
  };
  const { status } = await runCommand({ ...request, timeoutMs, onOutput });
  const { unfinished, failed } = failures[kind];
  return status === 0 ? undefined : joined([status === null ? unfinished : failed(status), lastLine]);
}

/** By task. A set-up holds its task's lock, so a task has one at most. */
const setupsOf = perWork(
  () => new Map<number, { run: number; controller: AbortController; ended: Promise<unknown> }>(),
);

/** Stops that came while a task's lock was held by something that may be about to begin a set-up. */
const earlyStops = perWork(() => ({ tasks: new Set<number>(), all: false }));

/** Ends the set-up of a task's worktree, and says if there was one. Call it before the task's lock is waited for. */
export function stopSetup(work: Work, task: number, run?: number): boolean {
  const setup = setupsOf(work).get(task);
  if (!setup && run === undefined && work.locks.isBusy(task)) {
    earlyStops(work).tasks.add(task);
    void work.locks.run(task, () => Promise.resolve(earlyStops(work).tasks.delete(task)));
  }
  if (!setup || (run !== undefined && run !== setup.run)) return false;
  setup.controller.abort();
  return true;
}

/** Ends every set-up, and waits until each has cleared its worktree away. For an owner that is closing. */
export async function stopSetups(work: Work): Promise<void> {
  earlyStops(work).all = true;
  const setups = [...setupsOf(work).values()];
  for (const { controller } of setups) controller.abort();
  await Promise.allSettled(setups.map(({ ended }) => ended));
}

/** Runs `setUp` where `stopSetup` can reach it. Once stopped it throws, so that no agent starts after it. */
export async function stoppable<T>(
  work: Work,
  { task, run }: { task: number; run: number },
  setUp: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  if (earlyStops(work).all || earlyStops(work).tasks.has(task)) throw stopped();
  const controller = new AbortController();
  const ended = setUp(controller.signal);
  setupsOf(work).set(task, { run, controller, ended });
  try {
    const outcome = await ended;
    if (controller.signal.aborted) throw stopped();
    return outcome;
  } finally {
    setupsOf(work).delete(task);
  }
}

const stopped = () =>
  new DevamError(
    'conflict',
    msg`The worktree's set-up was stopped, so no agent was started. Ask again when you want it.`,
  );
