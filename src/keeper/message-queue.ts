import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentLink, AgentTerminal, Delivery } from '../agents/adapter';
import { msg, type Text } from '../i18n/phrase';
import { messageOf } from '../model/errors';
import type { MessagePart } from '../model/message';
import type { AgentContext } from './agent-context';
import type { OutgoingMessage } from './operations';
import type { Spool } from './spool';
import type { AgentStatus } from './status';
import type { Turns } from './turns';

/** How often the screen is judged again. Nothing runs unless a message is waiting. */
const lookAgainMs = 100;
/** A redraw or a few keystrokes pass sooner than this, and are not worth the person's attention. */
const persistsMs = 2000;

interface Parts {
  spool: Spool;
  context: AgentContext;
  status: AgentStatus;
  turns: Turns;
  terminal: AgentTerminal;
  accepts: MessagePart['type'][];
  changed: () => void;
}

/** `offered` is in the spool and can still be withdrawn. From `handed` on, the agent may have the message. */
type Stage = 'queued' | 'offered' | 'handed' | 'removed';

/** Keeps messages until it is safe to deliver them, one at a time and each at most once. */
export class MessageQueue {
  private waiting: OutgoingMessage[] = [];
  private readonly stages = new Map<string, Stage>();
  private link: AgentLink | undefined;
  private timer: NodeJS.Timeout | undefined;
  private obstructedSince: number | undefined;
  private agentBegan = false;

  constructor(private readonly parts: Parts) {}

  get isEmpty(): boolean {
    return this.waiting.length === 0;
  }

  add(message: OutgoingMessage): void {
    if ((this.stages.get(message.id) ?? 'queued') !== 'queued') return;
    this.stages.set(message.id, 'queued');
    const place = this.waiting.findIndex(({ id }) => id === message.id);
    this.waiting[place < 0 ? this.waiting.length : place] = message;
    this.waiting.sort(
      (a, b) => Number(b.now ?? false) - Number(a.now ?? false) || (a.position ?? 0) - (b.position ?? 0),
    );
  }

  /** False when the agent may have it. An unknown id is remembered too, as its message may still be on the way. */
  cancel(id: string): boolean {
    if (this.stages.get(id) === 'handed') return false;
    this.withdraw(id);
    this.stages.set(id, 'removed');
    this.remove(id);
    return true;
  }

  /** Gives all waiting messages back to the person, who wrote them for an agent whose work had gone well. */
  hold(because: Text): void {
    for (const { id } of this.waiting) {
      if (this.cancel(id))
        void this.parts.spool.add({ type: 'held', messageId: id, because: String(because) });
    }
  }

  /** Delivers a message that is on the agent's command line, by starting the agent. */
  async deliverAtStart({ id }: OutgoingMessage, start: () => void): Promise<void> {
    await this.offer(id);
    await this.parts.turns.begin();
    start();
    this.stages.set(id, 'handed');
    this.remove(id);
    void this.parts.spool.add({ type: 'delivered', messageId: id });
  }

  connect(link: AgentLink): void {
    this.link = link;
  }

  /** Stops delivering for good. What the agent was never handed stays queued in the record. */
  close(): void {
    this.link = undefined;
    for (const { id } of this.waiting) this.withdraw(id);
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
    const steers = message?.now && link?.steer && status.steerable && turns.isOpen;
    if (!link || !message || !(free || steers)) {
      this.noteObstacle(undefined);
      return;
    }

    const busy = link.busy?.() ?? false;
    const obstacle = link.obstacle?.()?.toString();
    this.noteObstacle(obstacle);
    if (busy || obstacle) {
      this.timer = setTimeout(changed, lookAgainMs);
      return;
    }
    status.delivering = true;
    status.publish();
    void (steers ? this.steer(message, link) : this.deliver(message, link)).finally(() => {
      status.delivering = false;
      changed();
    });
  }

  private async deliver(message: OutgoingMessage, link: AgentLink): Promise<void> {
    const { id } = message;
    const { status, turns, terminal, accepts } = this.parts;
    this.agentBegan = false;
    // The person's keys wait during the checkpoints, but not while the agent is confirming.
    const attempt = await terminal.alone(async () => {
      if (this.stages.get(id) !== 'queued' || !this.link) return undefined;
      // With no signals, only the next message shows that a turn is over.
      void turns.end({ state: 'completed' });
      await this.offer(id);
      await turns.begin();
      const stillSafe = status.receptive && !this.agentBegan && !link.obstacle?.();
      if (!stillSafe || this.stages.get(id) !== 'offered') return undefined;
      this.stages.set(id, 'handed');
      return { delivery: attemptDelivery(link.send?.bind(link), partsOf(message), accepts) };
    });

    const delivery = await attempt?.delivery;
    if (delivery) this.settle(message, delivery);
    else this.withdraw(id);
    if (delivery?.state !== 'delivered') this.closeUnusedTurn();
  }

  private async steer(message: OutgoingMessage, link: AgentLink): Promise<void> {
    const { id } = message;
    await this.offer(id);
    if (this.stages.get(id) !== 'offered') return;
    this.stages.set(id, 'handed');
    const delivery = await attemptDelivery(link.steer?.bind(link), partsOf(message), this.parts.accepts);
    this.settle(message, delivery);
    if (delivery.state === 'deferred') await sleep(lookAgainMs);
  }

  private closeUnusedTurn(): void {
    const { status, turns } = this.parts;
    if (status.activity === 'idle' && !this.agentBegan) void turns.end({ state: 'interrupted' });
  }

  private settle({ id: messageId, text, words = text }: OutgoingMessage, delivery: Delivery): void {
    const { spool, context } = this.parts;
    switch (delivery.state) {
      case 'delivered':
        context.noteWords(words, spool.add({ type: 'delivered', messageId }));
        break;
      case 'unconfirmed':
        void spool.add({ type: 'unconfirmed', messageId, because: String(delivery.because) });
        break;
      case 'refused':
        void spool.add({ type: 'held', messageId, because: String(delivery.because) });
        this.hold(msg`The message before it was refused.`);
        break;
      case 'deferred':
        // Nothing was typed, so it keeps its place.
        this.stages.set(messageId, 'offered');
        return this.withdraw(messageId);
    }
    this.remove(messageId);
  }

  private async offer(messageId: string): Promise<void> {
    this.stages.set(messageId, 'offered');
    await this.parts.spool.add({ type: 'offered', messageId });
  }

  private withdraw(messageId: string): void {
    if (this.stages.get(messageId) !== 'offered') return;
    this.stages.set(messageId, 'queued');
    void this.parts.spool.add({ type: 'withdrawn', messageId });
  }

  private remove(id: string): void {
    this.waiting = this.waiting.filter((message) => message.id !== id);
  }

  private noteObstacle(obstacle: string | undefined): void {
    const since = (this.obstructedSince = obstacle ? (this.obstructedSince ?? Date.now()) : undefined);
    this.parts.status.obstacle =
      since !== undefined && Date.now() - since >= persistsMs ? obstacle : undefined;
  }
}

/** A line that is an image's absolute path, which is what dropping an image on a terminal types. */
const imageLine = /^((?:\/|[a-z]:\\)[^\n"]*\.(?:png|jpe?g|gif|webp))$/i;

/** Joined by line breaks, the parts of `text` give `text` again. */
function partsOf({ text, attached = [] }: OutgoingMessage): MessagePart[] {
  const parts: MessagePart[] = [];
  for (const line of text ? text.split('\n') : []) {
    const last = parts.at(-1);
    if (imageLine.test(line) && fs.existsSync(line)) parts.push({ type: 'image', path: line });
    else if (last?.type === 'text') last.text += `\n${line}`;
    else parts.push({ type: 'text', text: line });
  }
  return [...parts, ...attached];
}

async function attemptDelivery(
  send: AgentLink['send'],
  parts: MessagePart[],
  accepts: Parts['accepts'],
): Promise<Delivery> {
  const foreign = parts.find(({ type }) => !accepts.includes(type));
  if (foreign || !send)
    return { state: 'refused', because: msg`This agent does not take that kind of message.` };
  try {
    return await send(parts);
  } catch (error) {
    return { state: 'unconfirmed', because: messageOf(error) };
  }
}
