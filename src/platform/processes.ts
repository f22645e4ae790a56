import { execFile } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import * as z from 'zod';
import { hasCode } from '../model/errors';
import { holdLivenessFile, isHeld, pidExists } from './liveness-file';
import { findHome } from './paths';

/**
 * A pid alone is reused, so `started` tells its holders apart. On Linux it is the start time. Elsewhere it is the
 * process's liveness file if it is one of Devam's, and otherwise a time at which it was seen running.
 */
export const ProcessIdentity = z.object({ pid: z.number().int().positive(), started: z.string() });
export type ProcessIdentity = z.infer<typeof ProcessIdentity>;

const hasProc = process.platform === 'linux';
const ownStart = Date.now() - process.uptime() * 1000;

/** The identity of a running process, or `undefined` when there is none with that pid. */
export function identify(pid: number): ProcessIdentity | undefined {
  const started = hasProc ? startFromProc(pid) : pidExists(pid) && String(Date.now());
  return started ? { pid, started } : undefined;
}

/** Exact on Linux, and for what `ownIdentity` gave. Otherwise a later process with the same pid can pass for it. */
export function isRunning({ pid, started }: ProcessIdentity): boolean {
  if (hasProc) return startFromProc(pid) === started;
  if (path.isAbsolute(started)) return isHeld(started);
  const beforeBoot = Number(started) < Date.now() - os.uptime() * 1000;
  return !beforeBoot && pidExists(pid);
}

let own: ProcessIdentity | undefined;

export function ownIdentity(): ProcessIdentity {
  const { pid } = process;
  return (own ??= {
    pid,
    started: (hasProc && startFromProc(pid)) || holdLivenessFile(findHome().processes),
  });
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
  /** Where there is no `/proc`. */
  startedAt?: number;
}

async function membersOf({ roots, mark }: ProcessTree): Promise<ProcessIdentity[]> {
  const entry = `${treeVariable}=${mark}`;
  const rows = hasProc ? rowsFromProc(entry) : rowsFromPs(await listProcesses(), entry);
  return treeIn(rows, roots.filter(isRunning)).flatMap((pid) => identify(pid) ?? []);
}

/** The pids of the roots, of the marked processes, and of all their descendants. */
export function treeIn(all: Row[], roots: ProcessIdentity[]): number[] {
  const rows = all.filter((row) => row.pid !== process.pid);
  const isRoot = ({ pid, startedAt }: Row) =>
    roots.some((root) => root.pid === pid && (startedAt === undefined || startedAt <= Number(root.started)));
  const found = new Set(rows.filter((row) => row.marked || isRoot(row)).map(({ pid }) => pid));
  // A set's iterator also visits what is added on the way.
  for (const pid of found) {
    for (const row of rows) if (row.parent === pid || row.leader === pid) found.add(row.pid);
  }
  return [...found];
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

async function listProcesses(): Promise<string> {
  const options = { env: { LC_ALL: 'C', TZ: 'UTC' }, maxBuffer: Infinity };
  return (await run('/bin/ps', ['-xEww', '-o', 'pid=,ppid=,pgid=,lstart=,command='], options)).stdout;
}

export function rowsFromPs(listing: string, entry: string): Row[] {
  return listing.split('\n').flatMap((line) => {
    const [, pid, parent, leader, start] = /^\s*(\d+)\s+(\d+)\s+(\d+)\s+(.+? \d{4})\s/.exec(line) ?? [];
    if (!start) return [];
    const ids = { pid: Number(pid), parent: Number(parent), leader: Number(leader) };
    return { ...ids, startedAt: Date.parse(`${start} UTC`), marked: line.includes(entry) };
  });
}

/**
 * Only roots that were seen in this process's lifetime are ended: an older pid may name another program by now. Those of
 * a keeper that died have ended with its console.
 */
async function endOnWindows(roots: ProcessIdentity[]): Promise<void> {
  const taskkill = path.join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'taskkill.exe');
  for (const root of roots.filter((each) => Number(each.started) >= ownStart && isRunning(each))) {
    // It fails when a part of the tree has ended by itself, and where a policy forbids it.
    await run(taskkill, ['/PID', String(root.pid), '/T', '/F'], { windowsHide: true }).catch(() =>
      signalProcess(root, 'SIGKILL'),
    );
  }
}
