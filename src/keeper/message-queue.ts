import type { AgentLink, AgentTerminal, Delivery } from '../agents/adapter';
import { messageOf } from '../model/errors';
import type { Outgoing } from './spec';
import type { Spool } from './spool';
import type { Status } from './status';
import type { Turns } from './turns';

/** How often the screen is judged again. Nothing runs unless a message is held back. */
const lookAgainMs = 100;
/** A redraw or a few keystrokes pass sooner than this, and are not worth the person's attention. */
const persistsMs = 2000;

interface Parts {
  spool: Spool;
  status: Status;
  turns: Turns;
  terminal: AgentTerminal;
  changed: () => void;
}

/** Holds messages until it is safe to deliver them, one at a time and each at most once. */
export class MessageQueue {
  private waiting: Outgoing[] = [];
  private readonly fates = new Map<string, 'queued' | 'offered' | 'cancelled'>();
  private link: AgentLink | undefined;
  private timer: NodeJS.Timeout | undefined;
  private obstructedSince: number | undefined;
  private agentBegan = false;

  constructor(private readonly parts: Parts) {}

  get isEmpty(): boolean {
    return this.waiting.length === 0;
  }

  add(message: Outgoing): void {
    if (this.fates.has(message.id)) return;
    this.fates.set(message.id, 'queued');
    this.waiting.push(message);
  }

  /** An unknown id is remembered too, as its message may still be on the way. */
  cancel(id: string): boolean {
    if (this.fates.get(id) === 'offered') return false;
    this.fates.set(id, 'cancelled');
    this.waiting = this.waiting.filter((message) => message.id !== id);
    return true;
  }

  /** Delivers a message that is on the agent's command line, by starting the agent. */
  async deliverAtStart({ id }: Outgoing, start: () => void): Promise<void> {
    this.waiting = this.waiting.filter((message) => message.id !== id);
    await this.offer(id);
    await this.parts.turns.begin();
    start();
    void this.parts.spool.add({ type: 'delivered', messageId: id });
  }

  /** Begins to deliver through `link`, or with `undefined` stops for good. */
  connect(link: AgentLink | undefined): void {
    this.link = link;
  }

  /** The agent itself has begun a turn, so the turn is the agent's to end. */
  noteAgentBegan(): void {
    this.agentBegan = true;
  }

  /** Delivers the next message if the moment is right. */
  advance(): void {
    const { status, turns, changed } = this.parts;
    clearTimeout(this.timer);
    const [link, message] = [this.link, this.waiting[0]];
    const free = status.receptive && !status.delivering && (status.activity === 'unknown' || !turns.isOpen);
    if (!link || !message || !free) {
      this.noteObstacle(undefined);
      return;
    }

    const busy = link.busy?.() ?? false;
    const obstacle = link.obstacle();
    this.noteObstacle(obstacle);
    if (busy || obstacle) {
      this.timer = setTimeout(changed, lookAgainMs);
      return;
    }
    status.delivering = true;
    status.publish();
    void this.deliver(message, link).finally(() => {
      status.delivering = false;
      changed();
    });
  }

  private async deliver(message: Outgoing, link: AgentLink): Promise<void> {
    const { spool, status, turns, terminal } = this.parts;
    this.agentBegan = false;
    // The person's keys wait during the checkpoints, but not while the agent is confirming.
    const attempt = await terminal.alone(async () => {
      // With no signals, only the next message shows that a turn is over.
      void turns.end({ state: 'completed' });
      await this.offer(message.id);
      await turns.begin();
      const stillSafe = this.link && status.receptive && !this.agentBegan && !link.obstacle();
      return stillSafe ? { delivery: attemptDelivery(link, message.text) } : undefined;
    });

    const delivery = await attempt?.delivery;
    if (delivery) {
      this.waiting.shift();
      const messageId = message.id;
      void spool.add(
        delivery.state === 'delivered'
          ? { type: 'delivered', messageId }
          : { type: 'unconfirmed', messageId, because: delivery.because },
      );
    }
    if (delivery?.state !== 'delivered') this.closeUnclaimedTurn();
  }

  private closeUnclaimedTurn(): void {
    const { status, turns } = this.parts;
    if (status.activity === 'idle' && !this.agentBegan) void turns.end({ state: 'interrupted' });
  }

  private async offer(messageId: string): Promise<void> {
    if (this.fates.get(messageId) === 'offered') return;
    this.fates.set(messageId, 'offered');
    await this.parts.spool.add({ type: 'offered', messageId });
  }

  private noteObstacle(obstacle: string | undefined): void {
    const since = (this.obstructedSince = obstacle ? (this.obstructedSince ?? Date.now()) : undefined);
    this.parts.status.obstacle =
      since !== undefined && Date.now() - since >= persistsMs ? obstacle : undefined;
  }
}

async function attemptDelivery(link: AgentLink, text: string): Promise<Delivery> {
  try {
    return await link.deliver(text);
  } catch (error) {
    return { state: 'unconfirmed', because: messageOf(error) };
  }
}
