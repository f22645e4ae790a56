import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import * as z from 'zod';
import { identify, isRunning } from '../../platform/processes';
import type { AgentStart, AgentTerminal } from '../adapter';
import { optional } from './hooks';
import { composerOf, screenMatches } from './screen';

/**
 * How long a status must stand to be believed. Claude Code passes through `idle` between two queued prompts and
 * before a start-up dialog, and through `busy` between two approvals, each for up to a tenth of a second.
 */
const steadyMs = 300;
/** Without a status file: a working agent's spinner never rests this long. */
const spinnerMs = 1000;
/** How long a status file that cannot be read, or has not come, is waited for. */
const graceMs = 1500;

export interface Status {
  /** `blank` is a screen with nothing on it yet. */
  state: 'blank' | 'idle' | 'busy' | 'waiting';
  source: 'file' | 'screen';
  waitingFor?: string;
  /** When Claude Code said so. */
  writtenAt: number;
  /** When Devam first saw it. */
  seenAt: number;
}

export const isSteady = ({ seenAt }: Status) => Date.now() - seenAt >= steadyMs;

/** Reads what Claude Code is doing from its status file, and failing that from its screen. */
export class StatusReader {
  /** The conversation that the file names. It changes with `/clear` and `/resume`. */
  conversation: string | undefined;
  private readonly launchedAt = Date.now();
  private last: Status = { state: 'blank', source: 'screen', writtenAt: 0, seenAt: 0 };
  private file: string | undefined;
  private trustedUntil: number | undefined;
  private outputAt = 0;

  constructor(private readonly terminal: AgentTerminal) {
    terminal.onOutput(() => (this.outputAt = Date.now()));
  }

  read(configDirectory: string, id: string): Status {
    this.file ??= statusFilesOf(configDirectory, id).find(
      ({ status }) => (status.startedAt ?? Infinity) >= this.launchedAt,
    )?.file;
    const content = this.file === undefined ? undefined : readStatusFile(this.file);
    this.conversation = content?.sessionId ?? this.conversation;
    const next = this.fromFile(content) ?? this.fromScreen();
    if (!next) return this.last;
    const { state, source, writtenAt = this.last.writtenAt } = next;
    const same =
      state === this.last.state && source === this.last.source && writtenAt === this.last.writtenAt;
    if (!same) this.last = { ...next, writtenAt: next.writtenAt ?? Date.now(), seenAt: Date.now() };
    return this.last;
  }

  private fromFile(content: StatusFile | undefined): StatusSample | undefined {
    if (!content?.status) return undefined;
    this.trustedUntil = Date.now() + graceMs;
    const { status, waitingFor, statusUpdatedAt: writtenAt } = content;
    return { state: status === 'shell' ? 'idle' : status, source: 'file', waitingFor, writtenAt };
  }

  private fromScreen(): StatusSample | undefined {
    const view = this.terminal.view();
    if (!screenMatches(view, /\S/)) return undefined;
    const composing = composerOf(view) !== 'absent';
    if (composing) this.trustedUntil ??= Date.now() + graceMs;
    if (Date.now() < (this.trustedUntil ?? 0)) return undefined;
    if (!composing) return { state: 'waiting', source: 'screen' };
    const working = screenMatches(view, /· esc to interrupt/) || Date.now() - this.outputAt < spinnerMs;
    return { state: working ? 'busy' : 'idle', source: 'screen' };
  }
}

type StatusSample = Omit<Status, 'seenAt' | 'writtenAt'> & { writtenAt?: number };

/** `<config>/sessions/<pid>.json`, which each running Claude Code keeps. `shell` is idle with a background command. */
const StatusFile = z.object({
  pid: z.number().int().positive(),
  sessionId: z.string(),
  startedAt: optional(z.number()),
  procStart: optional(z.string()),
  status: optional(z.enum(['idle', 'shell', 'busy', 'waiting'])),
  statusUpdatedAt: optional(z.number()),
  waitingFor: optional(z.string()),
});
type StatusFile = z.infer<typeof StatusFile>;

export const readStatusFile = (file: string) => readJson(file, StatusFile);

/** `undefined` for a file that is not there, is being rewritten, or has another shape. Callers do without. */
export function readJson<T>(file: string, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(fs.readFileSync(file, 'utf8')));
  } catch {
    return undefined;
  }
}

/** The person's settings files. A later one overrides an earlier. */
export function settingsFiles(directory: string, configDirectory: string): string[] {
  const ofProject = ['settings.json', 'settings.local.json'].map((name) =>
    path.join(directory, '.claude', name),
  );
  return [path.join(configDirectory, 'settings.json'), ...ofProject];
}

/** The status files that name a conversation. The pty's own pid will not find them behind a wrapper script. */
function statusFilesOf(configDirectory: string, id: string): { file: string; status: StatusFile }[] {
  const folder = path.join(configDirectory, 'sessions');
  return namesIn(folder).flatMap((name) => {
    const file = path.join(folder, name);
    const status = name.endsWith('.json') ? readStatusFile(file) : undefined;
    return status?.sessionId === id ? [{ file, status }] : [];
  });
}

/** The pid of a running Claude Code that has the conversation open. A killed one leaves its file behind. */
export function holderOf(configDirectory: string, id: string): number | undefined {
  return statusFilesOf(configDirectory, id).find(({ status: { pid, procStart, startedAt = Date.now() } }) => {
    if (process.platform !== 'linux') return isRunning({ pid, started: String(startedAt) });
    return identify(pid)?.started.endsWith(procStart ? `/${procStart}` : '');
  })?.status.pid;
}

export function configDirectoryOf({
  environment,
  directory,
}: Pick<AgentStart, 'environment' | 'directory'>): string {
  if (environment.CLAUDE_CONFIG_DIR) return path.resolve(directory, environment.CLAUDE_CONFIG_DIR);
  const home = process.platform === 'win32' ? environment.USERPROFILE : environment.HOME;
  return path.join(home ?? os.homedir(), '.claude');
}

export function namesIn(folder: string): string[] {
  try {
    return fs.readdirSync(folder);
  } catch {
    // Claude Code makes its folders when it first needs them.
    return [];
  }
}
