import type { Failure, Outcome, Usage } from '../../model/turn';
import type { AgentHost } from '../adapter';
import { essence, unwrapped } from './prompt-text';
import type { Status } from './status';
import type { TranscriptEntry } from './transcript-entry';

/** The status file can lag behind a prompt's hook. An `idle` from before the prompt is believed only after this. */
const statusLagMs = 5000;

/** Prompts that Claude Code writes to itself, such as word that a background command has ended. */
const ownPrompt = /^<(task-notification|teammate-message|cross-session-message|channel|tick)[\s>]/;

/** A message of Devam's that has been put in the composer. */
interface Expected {
  prompt: string;
  /** For the model, beside the prompt. */
  note: string | undefined;
  arrived(): void;
}

/** Opens and closes turns, and tells Devam's prompts from the person's. */
export class Turns {
  /** When the composer was last emptied by a prompt. */
  promptedAt = 0;
  private openedAt: number | undefined;
  /** How many hooks are holding the agent. */
  private holds = 0;
  private expected: Expected | undefined;
  /** The transcript's account of the turn. It repeats a reply's usage for each of its blocks. */
  private readonly usage = new Map<string, Usage>();
  private conclusion: { answer: string } | { failure: Failure } | undefined;

  constructor(private readonly host: AgentHost) {}

  get open(): boolean {
    return this.openedAt !== undefined;
  }

  /** Whether the transcript has the turn's last reply. */
  get concluded(): boolean {
    return this.conclusion !== undefined;
  }

  /** It stays expected after a delivery has given up, since the person may yet press Enter on it. */
  expect(message: Expected): void {
    this.expected = message;
  }

  async prompted(submitted: string): Promise<{ note?: string }> {
    const text = unwrapped(submitted);
    const automatic = ownPrompt.test(text);
    const ours = this.expected && essence(text) === essence(unwrapped(this.expected.prompt));
    const expected = ours ? this.expected : undefined;
    if (ours || !automatic) {
      this.expected = undefined;
      this.promptedAt = Date.now();
    }
    const begun = this.begin();
    if (expected) expected.arrived();
    else if (text && !automatic) this.host.typed(text);
    await begun;
    return { note: expected?.note };
  }

  async begin(): Promise<void> {
    if (!this.open) this.conclusion = undefined;
    this.openedAt ??= Date.now();
    await this.hold(() => this.host.beginTurn());
  }

  /** Ends the turn on a hook's word, once `caughtUp` has given the transcript its chance. */
  async finish(outcome: Outcome, caughtUp?: () => Promise<void>): Promise<void> {
    await this.hold(async () => {
      // A queued prompt that needs no tool is first heard of here.
      this.openedAt ??= Date.now();
      await Promise.all([this.host.beginTurn(), caughtUp?.()]);
      await this.end({ ...outcome, answer: outcome.answer ?? this.account().answer });
    });
  }

  /** Ends a turn that stopped without a hook: by Esc, by a No in a dialog, or where hooks are off. */
  rested({ writtenAt }: Status): void {
    if (this.openedAt === undefined || this.holds > 0) return;
    const current = this.concluded || writtenAt > this.openedAt || Date.now() - this.openedAt > statusLagMs;
    if (current) void this.end(this.account());
  }

  /** The agent has gone to another conversation. */
  leave(): void {
    if (this.open && this.holds === 0) void this.end(this.account());
  }

  read(entry: TranscriptEntry): void {
    if (entry.kind === 'prompt') this.conclusion = undefined;
    if (entry.kind === 'failure') this.conclusion = { failure: entry.failure };
    if (entry.kind !== 'reply') return;
    if (entry.usage) this.usage.set(entry.id, entry.usage);
    this.conclusion = entry.last ? { answer: entry.text } : undefined;
  }

  private account(): Outcome {
    if (!this.conclusion) return { state: 'interrupted' };
    return { state: 'failure' in this.conclusion ? 'failed' : 'completed', ...this.conclusion };
  }

  private end(outcome: Outcome): Promise<void> {
    const usage = this.usage.size > 0 ? [...this.usage.values()].reduce(sum) : undefined;
    this.usage.clear();
    this.openedAt = this.conclusion = undefined;
    return this.host.endTurn({ ...outcome, usage });
  }

  private async hold(action: () => Promise<void>): Promise<void> {
    this.holds++;
    await action().finally(() => this.holds--);
  }
}

function sum(a: Usage, b: Usage): Usage {
  return { input: a.input + b.input, cached: a.cached + b.cached, output: a.output + b.output };
}
