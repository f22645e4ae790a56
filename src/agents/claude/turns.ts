import type { Failure, Outcome, Usage } from '../../model/turn';
import type { AgentHost } from '../adapter';
import type { PromptTracker } from './prompts';
import { isSteady, type Status } from './status';
import type { StatusLine } from './status-line';
import type { TranscriptEntry } from './transcript';
import type { WriteReporter } from './write-reporter';

/** The status file can lag behind a prompt's hook. An `idle` from before the prompt is believed only after this. */
const statusLagMs = 5000;

/** The transcript, which says why a prompt led to nothing, can lag behind the status. */
const verdictLagMs = 1500;

/** How long a turn that is over waits for the status line to tell its cost. */
const costLagMs = 3000;

/**
 * Opens and closes turns. Devam's Stop hook runs beside the person's own, which may write files or send the agent back
 * to work, so a turn ends only when Claude Code says that it is over.
 */
export class TurnTracker {
  private openedAt: number | undefined;
  /** How many hooks are holding the agent. */
  private holds = 0;
  /** What the Stop hook said, and when it let the agent go on. */
  private stopping: { outcome: Outcome; at: number; isOver?: true } | undefined;
  /** The turn is a slash command's, which has no Stop hook. */
  private isCommand = false;
  private repliedAt = 0;
  private closing: Promise<void> | undefined;
  /** The transcript's account of the turn. It repeats a reply's usage for each of its blocks. */
  private readonly usage = new Map<string, Usage>();
  private conclusion: { answer: string } | { failure: Failure } | undefined;

  constructor(
    private readonly parts: {
      host: AgentHost;
      prompts: PromptTracker;
      writes: WriteReporter;
      statusLine: StatusLine;
    },
  ) {}

  get open(): boolean {
    return this.openedAt !== undefined;
  }

  /** Whether the transcript has the turn's last reply. */
  get concluded(): boolean {
    return this.conclusion !== undefined;
  }

  async prompted(text: string): Promise<void> {
    const { prompts, writes } = this.parts;
    if (this.stopping?.isOver) this.end();
    const queued = this.open;
    const begun = this.begin();
    prompts.announced(text, queued);
    await begun;
    if (!queued && prompts.isPending) await writes.hooksBegan('prompt');
  }

  async commandBegan(): Promise<void> {
    if (!this.parts.prompts.commandBegan()) return;
    this.isCommand = true;
    await this.begin();
  }

  /** The agent is about to use a tool. After a Stop, with the turn still open, a hook of the person's has objected. */
  async working(): Promise<void> {
    const { prompts, writes } = this.parts;
    if (this.stopping?.isOver) this.end();
    this.stopping = undefined;
    await this.begin();
    prompts.workBegan();
    await Promise.all([writes.hooksEnded('prompt'), writes.hooksEnded('stop')]);
  }

  /** Notes how the turn ends, once `caughtUp` has given the transcript its chance. */
  async stop(said: Outcome, since: number, caughtUp: () => Promise<void>): Promise<void> {
    if (this.stopping?.isOver) this.end();
    await this.hold(async () => {
      // A queued prompt that needs no tool is first heard of here.
      this.openedAt ??= Date.now();
      await this.working();
      await this.parts.writes.hooksBegan('stop', since);
      await caughtUp();
      const { answer, failure } = this.account();
      const outcome = said.failure
        ? { ...said, failure: failure ?? said.failure }
        : { ...said, answer: said.answer ?? answer };
      this.stopping = { outcome, at: Date.now() };
    });
  }

  /** Also ends a turn that stopped without a hook: by Esc, by a No in a dialog, or where hooks are off. */
  observe(status: Status): void {
    const { prompts, writes, statusLine } = this.parts;
    if (!prompts.isPending) void writes.hooksEnded('prompt');
    if (this.openedAt === undefined || this.holds > 0) return;
    // Between two queued prompts the status passes through `idle` too briefly to be seen, but it is written anew.
    const { stopping } = this;
    if (stopping && status.source === 'file' && status.writtenAt > stopping.at) stopping.isOver = true;
    if (stopping?.isOver) {
      void writes.hooksEnded('stop');
      if (!statusLine.isBehind(this.repliedAt) || Date.now() - stopping.at > costLagMs) this.end();
      return;
    }
    const current =
      this.stopping !== undefined ||
      this.concluded ||
      status.writtenAt > this.openedAt ||
      Date.now() - this.openedAt > statusLagMs;
    const steady = prompts.isPending ? Date.now() - status.seenAt > verdictLagMs : isSteady(status);
    if (status.state === 'idle' && steady && current) this.end();
  }

  /** The agent has gone to another conversation. */
  leave(): void {
    if (this.open && this.holds === 0) this.end();
  }

  read(entry: TranscriptEntry): void {
    if (entry.kind === 'prompt') this.conclusion = undefined;
    if (entry.kind === 'failure') this.conclusion = { failure: entry.failure };
    if (entry.kind === 'turn-over' && this.stopping && entry.at >= this.stopping.at)
      this.stopping.isOver = true;
    if (entry.kind === 'command') void this.commandBegan();
    if (entry.kind === 'command-output' && this.isCommand) this.conclusion = { answer: entry.text };
    if (entry.kind !== 'reply') return;
    this.repliedAt = entry.at;
    if (entry.usage) this.usage.set(entry.id, entry.usage);
    this.conclusion = entry.last ? { answer: entry.text } : undefined;
  }

  private async begin(): Promise<void> {
    const { host, writes } = this.parts;
    if (!this.open) this.conclusion = undefined;
    this.openedAt ??= Date.now();
    await this.hold(async () => {
      await Promise.all([host.beginTurn(), this.closing]);
      await writes.turnBegan();
    });
  }

  private account(): Outcome {
    if (!this.conclusion) return { state: this.isCommand ? 'completed' : 'interrupted' };
    return { state: 'failure' in this.conclusion ? 'failed' : 'completed', ...this.conclusion };
  }

  private end(): void {
    const { host, prompts, writes, statusLine } = this.parts;
    const outcome = this.stopping?.outcome ?? this.account();
    const usage =
      this.usage.size > 0
        ? { ...[...this.usage.values()].reduce(sum), costUsd: statusLine.takeCost() }
        : undefined;
    this.isCommand = false;
    this.usage.clear();
    this.openedAt = this.conclusion = this.stopping = undefined;
    prompts.abandon();
    writes.turnEnding();
    this.closing = host.endTurn({ ...outcome, usage });
  }

  private async hold(action: () => Promise<void>): Promise<void> {
    this.holds++;
    await action().finally(() => this.holds--);
  }
}

function sum(a: Usage, b: Usage): Usage {
  return {
    input: a.input + b.input,
    cached: a.cached + b.cached,
    cacheWritten: (a.cacheWritten ?? 0) + (b.cacheWritten ?? 0),
    output: a.output + b.output,
    model: b.model,
  };
}
