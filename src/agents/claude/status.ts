import type { AgentTerminal } from '../adapter';
import { composerOf, shows } from './screen';
import { readStatusFile, statusFilesOf, type StatusFile } from './status-file';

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

  private fromFile(content: StatusFile | undefined): Reading | undefined {
    if (!content?.status) return undefined;
    this.trustedUntil = Date.now() + graceMs;
    const { status, waitingFor, statusUpdatedAt: writtenAt } = content;
    return { state: status === 'shell' ? 'idle' : status, source: 'file', waitingFor, writtenAt };
  }

  private fromScreen(): Reading | undefined {
    const view = this.terminal.view();
    if (!shows(view, /\S/)) return undefined;
    const composing = composerOf(view) !== 'absent';
    if (composing) this.trustedUntil ??= Date.now() + graceMs;
    if (Date.now() < (this.trustedUntil ?? 0)) return undefined;
    if (!composing) return { state: 'waiting', source: 'screen' };
    const working = shows(view, /· esc to interrupt/) || Date.now() - this.outputAt < spinnerMs;
    return { state: working ? 'busy' : 'idle', source: 'screen' };
  }
}

type Reading = Omit<Status, 'seenAt' | 'writtenAt'> & { writtenAt?: number };
