import { spawn, type SpawnOptions } from 'node:child_process';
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

type Place = Pick<SpawnOptions, 'cwd' | 'env'>;

/** Its last output follows its exit at once, unless it left a server running that holds the pipes for good. */
const lastOutputMs = 500;

/**
 * Runs one of a project's own commands. `status` is null when it was ended. The time limit, `signal` and the death of
 * this process each end its whole tree. What it leaves running when it exits by itself goes on.
 */
export async function runCommand(
  request: ShellCommand,
): Promise<{ status: number | null; timedOut: boolean }> {
  const { directory, environment, signal, timeoutMs, mark = randomUUID(), onOutput } = request;
  if (signal?.aborted) return { status: null, timedOut: false };

  const start = process.platform === 'win32' ? startOnWindows : startWatched;
  const child = start(request, {
    cwd: directory,
    // An agent may have written what it runs, so it is no more the person than the agent is.
    env: { ...environment, DEVAM_RUN: 'command', [treeVariable]: mark },
  });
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

function startOnWindows({ command }: ShellCommand, place: Place) {
  return spawn(command, { ...place, shell: true, stdio: ['ignore', 'pipe', 'pipe'], windowsHide: true });
}

/**
 * An owner that is killed can end nothing. So a shell waits on a pipe from it, and ends the command's process group if
 * the pipe closes with no word that the group may stay. The command begins only once that shell is there.
 */
function startWatched({ command, endsJobs }: ShellCommand, place: Place) {
  const gate = 'read -r line && exec /bin/sh -c "$0" </dev/null';
  const child = spawn('/bin/sh', ['-c', gate, command], { ...place, detached: true });
  if (child.pid === undefined) return child;
  const script = 'read -r line || { kill -TERM "-$0" && sleep 2 && kill -KILL "-$0"; }';
  const watchdog = spawn('/bin/sh', ['-c', script, String(child.pid)], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  for (const each of [watchdog, watchdog.stdin, child.stdin]) each.on('error', () => undefined);
  child.stdin.end('\n');
  child.once('exit', () => watchdog.stdin.end(endsJobs ? '' : '\n'));
  return child;
}
