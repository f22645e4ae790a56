import { execFile, execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import * as z from 'zod';
import { hasCode } from '../model/errors';

/** A pid alone is reused. With its start time it identifies one process. */
export const ProcessIdentity = z.object({ pid: z.number().int().positive(), started: z.string() });
export type ProcessIdentity = z.infer<typeof ProcessIdentity>;

/** The identity of a running process, or `undefined` when there is none with that pid. */
export function identify(pid: number): ProcessIdentity | undefined {
  const started = process.platform === 'linux' ? startFromProc(pid) : startFromCommand(pid);
  return started ? { pid, started } : undefined;
}

export function isRunning({ pid, started }: ProcessIdentity): boolean {
  return identify(pid)?.started === started;
}

let own: ProcessIdentity | undefined;

export function ownIdentity(): ProcessIdentity {
  own ??= identify(process.pid);
  if (!own) throw new Error('The operating system does not say when this process started.');
  return own;
}

function startFromProc(pid: number): string | undefined {
  try {
    const stat = fs.readFileSync(`/proc/${pid}/stat`, 'utf8');
    // The command's name comes first, in brackets, and may itself hold spaces and brackets.
    const [state, ...fields] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    if (state === 'Z' || state === 'X') return undefined;
    const boot = fs.readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
    return `${boot}/${fields[18] ?? ''}`;
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ESRCH')) return undefined;
    throw error;
  }
}

function startFromCommand(pid: number): string | undefined {
  const [file, args] =
    process.platform === 'win32'
      ? ['powershell.exe', ['-NoProfile', '-Command', `(Get-Process -Id ${pid}).StartTime.ToFileTimeUtc()`]]
      : ['/bin/ps', ['-o', 'lstart=', '-p', String(pid)]];
  try {
    const env = { ...process.env, LC_ALL: 'C', TZ: 'UTC' };
    return execFileSync(file, args, { encoding: 'utf8', env, stdio: 'pipe', windowsHide: true }).trim();
  } catch (error) {
    // An exit status is the command's way to say "no such process". Anything else is a real failure.
    if (error instanceof Error && 'status' in error && typeof error.status === 'number') return undefined;
    throw error;
  }
}

/** The environment variable that marks a tree's processes. A process that forks twice loses its parent, but keeps its environment. */
export const treeVariable = 'DEVAM_TREE';

/** Some processes, their descendants, and whatever inherited their mark. */
export const ProcessTree = z.object({ roots: z.array(ProcessIdentity), mark: z.string().min(16) });
export type ProcessTree = z.infer<typeof ProcessTree>;

/** Time for an agent to save its conversation before it is killed. */
const graceMs = 2000;
/** A process stuck in the kernel outlasts SIGKILL, and must not hold up its session's end. */
const giveUpMs = 6000;
/** Short enough that a prompt exit feels immediate. */
const lookAgainMs = 50;

const run = promisify(execFile);

/** Ends a tree as closing a terminal would, then by force. A pid that now names another process is left alone. */
export async function endProcessTree({ roots, mark }: ProcessTree): Promise<void> {
  if (process.platform === 'win32') return endOnWindows(roots);
  const start = Date.now();
  let members = await membersOf({ roots, mark });
  for (const member of members) signalProcess(member, 'SIGHUP', 'SIGTERM', 'SIGCONT');
  while (members.length > 0 && Date.now() - start < giveUpMs) {
    await sleep(lookAgainMs);
    members = await membersOf({ roots: members, mark });
    if (Date.now() - start > graceMs) for (const member of members) signalProcess(member, 'SIGKILL');
  }
}

export function signalProcess(target: ProcessIdentity, ...signals: NodeJS.Signals[]): void {
  try {
    if (isRunning(target)) for (const signal of signals) process.kill(target.pid, signal);
  } catch (error) {
    // It has just ended, or it is another user's, as under sudo.
    if (!hasCode(error, 'ESRCH', 'EPERM')) throw error;
  }
}

interface Row {
  pid: number;
  parent: number;
  /** The leader of its session on Linux, and of its group elsewhere. */
  leader: number;
  marked: boolean;
}

async function membersOf({ roots, mark }: ProcessTree): Promise<ProcessIdentity[]> {
  const entry = `${treeVariable}=${mark}`;
  const all = process.platform === 'linux' ? rowsFromProc(entry) : await rowsFromPs(entry);
  const rows = all.filter((row) => row.pid !== process.pid);
  const found = new Set([...roots.filter(isRunning), ...rows.filter((row) => row.marked)].map((p) => p.pid));
  // A set's iterator also visits what is added on the way.
  for (const pid of found) {
    for (const row of rows) if (row.parent === pid || row.leader === pid) found.add(row.pid);
  }
  return [...found].flatMap((pid) => identify(pid) ?? []);
}

function rowsFromProc(entry: string): Row[] {
  const pids = fs.readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  return pids.map((pid) => {
    const stat = readProc(pid, 'stat');
    const [, parent, , leader] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const marked = readProc(pid, 'environ').includes(entry);
    return { pid: Number(pid), parent: Number(parent), leader: Number(leader), marked };
  });
}

function readProc(pid: string, file: string): string {
  try {
    return fs.readFileSync(`/proc/${pid}/${file}`, 'latin1');
  } catch {
    // The process has ended, or is not ours to read.
    return '';
  }
}

async function rowsFromPs(entry: string): Promise<Row[]> {
  const { stdout } = await run('/bin/ps', ['-xEww', '-o', 'pid=,ppid=,pgid=,command='], {
    maxBuffer: Infinity,
  });
  return stdout.split('\n').flatMap((line) => {
    const [, pid, parent, leader] = /^\s*(\d+)\s+(\d+)\s+(\d+)\s/.exec(line) ?? [];
    if (!pid) return [];
    return { pid: Number(pid), parent: Number(parent), leader: Number(leader), marked: line.includes(entry) };
  });
}

async function endOnWindows(roots: ProcessIdentity[]): Promise<void> {
  // taskkill fails when a part of the tree has ended by itself, which is as good.
  await Promise.allSettled(
    roots
      .filter(isRunning)
      .map(({ pid }) => run('taskkill.exe', ['/PID', String(pid), '/T', '/F'], { windowsHide: true })),
  );
}
