import { spawn, type ChildProcess } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { Environment } from '../../model/agent';
import { withTimeout } from '../../platform/clock';
import { endProcessTree, identify, treeVariable } from '../../platform/processes';

export interface ShellCommand {
  /** From the project's settings. */
  command: string;
  directory: string;
  environment: Environment;
  signal?: AbortSignal;
  timeoutMs?: number;
  /** Marks its processes, so that they can be found after this one has gone. */
  mark?: string;
  /** Ends its background jobs when it exits. A daemon that has left its process group goes on. Not on Windows. */
  endsJobs?: boolean;
  /** Standard output and standard error, as they come. */
  onOutput: (text: string) => void;
}

/** Its last output follows its exit at once, unless it left a server running that holds the pipes for good. */
const lastOutputMs = 500;

/**
 * Runs one of a project's own commands. `status` is null when it was ended. The time limit, `signal` and the death of
 * this process each end its whole tree. What it leaves running when it exits by itself goes on.
 */
export async function runCommand(
  request: ShellCommand,
): Promise<{ status: number | null; timedOut: boolean }> {
  const { command, directory, environment, signal, timeoutMs, mark = randomUUID(), onOutput } = request;
  if (signal?.aborted) return { status: null, timedOut: false };

  const child = spawn(command, {
    shell: true,
    cwd: directory,
    // An agent may have written what it runs, so it is no more the person than the agent is.
    env: { ...environment, DEVAM_RUN: 'command', [treeVariable]: mark },
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: process.platform !== 'win32',
    windowsHide: true,
  });
  endWithThisProcess(child, request);
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', onOutput);
  const drained = new Promise((resolve) => child.once('close', resolve));
  const root = child.pid === undefined ? undefined : identify(child.pid);

  const over = Promise.race([once(child, 'exit'), ...(signal ? [once(signal, 'abort')] : [])]);
  const timedOut = !(await (timeoutMs === undefined ? over : withTimeout(timeoutMs, over)));
  const status = child.exitCode;
  if (timedOut || signal?.aborted) await endProcessTree({ roots: root ? [root] : [], mark });
  await withTimeout(lastOutputMs, drained);
  return { status, timedOut };
}

/**
 * An owner that is killed can end nothing. So a shell waits on a pipe from it, and ends the command's process group if
 * the pipe closes with no word that the group may stay.
 */
function endWithThisProcess(child: ChildProcess, { endsJobs }: ShellCommand): void {
  if (process.platform === 'win32' || child.pid === undefined) return;
  const script = 'read -r line || { kill -TERM "-$0" && sleep 2 && kill -KILL "-$0"; }';
  const watchdog = spawn('/bin/sh', ['-c', script, String(child.pid)], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  watchdog.on('error', () => undefined);
  watchdog.stdin.on('error', () => undefined);
  child.once('exit', () => watchdog.stdin.end(endsJobs ? '' : '\n'));
}
