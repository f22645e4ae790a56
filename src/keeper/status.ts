import type { AgentSignal } from '../agents/adapter';
import type { Spool } from './spool';
import type { Turns } from './turns';

type ActivitySignal = Extract<AgentSignal, { type: 'activity' }>;

/** What the agent says it is doing, and what the owner is told. They differ around a delivery. */
export class AgentStatus {
  /** A message is between the queue and the agent. */
  delivering = false;
  /** What has kept the next message back for a while. */
  obstacle: string | undefined;
  private said: ActivitySignal = { type: 'activity', activity: 'starting' };
  private shown = this.said;
  private readonly approvals = new Set<string>();

  constructor(
    private readonly spool: Spool,
    private readonly turns: Turns,
  ) {}

  get activity() {
    return this.said.activity;
  }

  /** Nothing that the agent has said speaks against a message. */
  get receptive(): boolean {
    return (this.activity === 'idle' || this.activity === 'unknown') && this.approvals.size === 0;
  }

  /** The agent is at work, and is asking nothing. */
  get steerable(): boolean {
    return this.activity === 'working' && this.approvals.size === 0 && !this.delivering;
  }

  asks(approvalId: string): boolean {
    return this.approvals.has(approvalId);
  }

  hear(signal: AgentSignal): void {
    if (signal.type === 'asked') this.approvals.add(signal.approvalId);
    if (signal.type === 'settled') this.approvals.delete(signal.approvalId);
    if (signal.type === 'activity') this.said = signal;
  }

  publish(): void {
    const now = this.current();
    if (now.activity === this.shown.activity && now.waitingFor === this.shown.waitingFor) return;
    void this.spool.add((this.shown = now));
  }

  /** Whoever waits for `idle` must find the turn's end already recorded. */
  private current(): ActivitySignal {
    if (this.activity === 'idle' && (this.delivering || this.turns.isOpen)) {
      return { type: 'activity', activity: 'working' };
    }
    if (this.obstacle && this.receptive) {
      return { type: 'activity', activity: 'waiting', waitingFor: this.obstacle };
    }
    return this.said;
  }
}
