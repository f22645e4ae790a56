import { spawn, type ChildProcess } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { joined, msg, type Text } from '../../i18n/phrase';
import type { Environment } from '../../model/agent';
import { DevamError } from '../../model/errors';
import { oneLine } from '../../model/text';
import { withTimeout } from '../../platform/clock';
import { endProcessTree, identify, treeVariable } from '../../platform/processes';
import { perWork, type Work } from '../core/work';

interface Setup {
  command: string;
  directory: string;
  environment: Environment;
  progress: (text: Text) => void;
  signal: AbortSignal;
}

/** Long enough for a cold install of a large project. A set-up that waits for input would otherwise never end. */
const setupTimeoutMs = 15 * 60_000;
/** Installers print far faster than anyone reads. */
const reportEveryMs = 200;
/** Its last output follows its exit at once, unless it left a server running that holds the pipes for good. */
const lastOutputMs = 500;

/** Runs the project's own set-up command in a new worktree, reporting its latest line. */
export async function runSetup({ command, directory, environment, progress, signal }: Setup): Promise<void> {
  signal.throwIfAborted();
  progress(msg`Running ${oneLine(command)}`);
  const mark = randomUUID();
  const child = spawn(command, {
    shell: true,
    cwd: directory,
    env: { ...environment, [treeVariable]: mark },
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: process.platform !== 'win32',
    windowsHide: true,
  });
  endWithThisProcess(child);
  let lastLine = '';
  let reportedAt = 0;
  const read = (chunk: Buffer) => {
    const lines = String(chunk)
      .trimEnd()
      .split(/[\r\n]/);
    lastLine = oneLine(lines.at(-1) ?? '') || lastLine;
    if (Date.now() - reportedAt < reportEveryMs) return;
    reportedAt = Date.now();
    progress(lastLine);
  };
  child.stdout.on('data', read);
  child.stderr.on('data', read);

  const drained = new Promise((resolve) => child.once('close', resolve));
  const root = child.pid === undefined ? undefined : identify(child.pid);
  const exit = await withTimeout(setupTimeoutMs, Promise.race([once(child, 'exit'), once(signal, 'abort')]));
  if (!exit || signal.aborted) {
    await endProcessTree({ roots: root ? [root] : [], mark });
    throw new DevamError(
      'launch-failed',
      joined([msg`The worktree's set-up command did not finish, and was ended.`, lastLine]),
    );
  }
  const [status] = exit as [number | null];
  if (status === 0) return;
  await withTimeout(lastOutputMs, drained);
  const what =
    status === null
      ? msg`The worktree's set-up command was ended before it finished.`
      : msg`The worktree's set-up command failed with status ${status}.`;
  throw new DevamError('launch-failed', joined([what, lastLine]));
}

/**
 * An owner that is killed can end nothing. So a shell waits on a pipe from it, and ends the set-up's process group if
 * the pipe closes before the set-up has exited.
 */
function endWithThisProcess(child: ChildProcess): void {
  if (process.platform === 'win32' || child.pid === undefined) return;
  const script = 'read -r line || { kill -TERM "-$0"; sleep 2; kill -KILL "-$0"; }';
  const watchdog = spawn('/bin/sh', ['-c', script, String(child.pid)], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  watchdog.on('error', () => undefined);
  watchdog.stdin.on('error', () => undefined);
  child.once('exit', () => watchdog.stdin.end('\n'));
}

/** By task. A set-up holds its task's lock, so a task has one at most. */
const setupsOf = perWork(
  () => new Map<number, { run: number; controller: AbortController; ended: Promise<unknown> }>(),
);

/** Ends the set-up of a task's worktree, and says if there was one. Call it before the task's lock is waited for. */
export function stopSetup(work: Work, task: number, run?: number): boolean {
  const setup = setupsOf(work).get(task);
  if (!setup || (run !== undefined && run !== setup.run)) return false;
  setup.controller.abort();
  return true;
}

/** Ends every set-up, and waits until each has cleared its worktree away. For an owner that is closing. */
export async function stopSetups(work: Work): Promise<void> {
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
  const controller = new AbortController();
  const ended = setUp(controller.signal);
  setupsOf(work).set(task, { run, controller, ended });
  try {
    const outcome = await ended;
    if (!controller.signal.aborted) return outcome;
    throw new DevamError(
      'conflict',
      msg`The worktree's set-up was stopped, so no agent was started. Ask again when you want it.`,
    );
  } finally {
    setupsOf(work).delete(task);
  }
}
