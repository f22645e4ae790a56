import { msg, type Phrase } from '../../i18n/phrase';
import { messageOf } from '../../model/errors';
import { Mode, type RunOptions } from '../../model/run';
import type { AgentHost } from '../adapter';

/** Claude Code's name for each of Devam's modes. */
const permissionModes = { plan: 'plan', ask: 'default', edits: 'acceptEdits', auto: 'auto' };
/** How often a restart that is due looks for its moment. */
const retryMs = 200;

/** Of two uses of a flag Claude Code takes the last, so these go after the person's own. */
export function optionFlags({ model, effort, mode }: RunOptions): string[] {
  const chosen = { '--model': model, '--effort': effort, '--permission-mode': mode && permissionModes[mode] };
  return Object.entries(chosen).flatMap(([flag, value]) => (value ? [flag, value] : []));
}

interface Parts {
  host: AgentHost;
  /** Nothing would be lost by a restart now: no turn, no dialog and no unsent text. */
  isFree(): boolean;
  hasBackgroundJobs(): boolean;
  restart(): Promise<void>;
}

/**
 * Keeps Claude Code and its run's options alike. It is restarted on the same conversation to change them, because
 * `/model` and `/effort` would also change the person's own defaults.
 */
export class OptionSync {
  private wanted: RunOptions | undefined;
  private seenMode: string | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    public current: RunOptions,
    private readonly parts: Parts,
  ) {
    this.seenMode = current.mode && permissionModes[current.mode];
  }

  get isChanging(): boolean {
    return this.wanted !== undefined;
  }

  obstacle(): Phrase | undefined {
    if (!this.isChanging || !this.parts.hasBackgroundJobs()) return undefined;
    return msg`Claude Code restarts to change its model, effort or mode, and is waiting for its background commands. Stop them in its terminal.`;
  }

  configure(options: RunOptions): void {
    this.wanted = optionFlags(options).join() === optionFlags(this.current).join() ? undefined : options;
    this.restartIfDue();
  }

  /** Each hook names the mode, which an approved plan or Shift+Tab changes. */
  noteMode(permissionMode: string | undefined): void {
    const before = this.seenMode;
    this.seenMode = permissionMode ?? before;
    if (before === undefined || before === this.seenMode) return;
    const mode = Mode.options.find((each) => permissionModes[each] === permissionMode);
    // A change that the person has asked for, and that is still to come, wins.
    if (this.wanted && this.wanted.mode === this.current.mode) this.wanted = { ...this.wanted, mode };
    this.current = { ...this.current, mode };
    this.parts.host.signal({ type: 'options', options: this.wanted ?? this.current });
  }

  close(): void {
    clearTimeout(this.timer);
  }

  private restartIfDue(): void {
    const { wanted, parts } = this;
    clearTimeout(this.timer);
    if (!wanted) return;
    if (parts.hasBackgroundJobs() || !parts.isFree()) {
      this.timer = setTimeout(() => this.restartIfDue(), retryMs);
      return;
    }
    [this.current, this.wanted] = [wanted, undefined];
    this.seenMode = wanted.mode && permissionModes[wanted.mode];
    parts.restart().catch((error: unknown) => parts.host.end({ reason: 'failed', detail: messageOf(error) }));
  }
}
