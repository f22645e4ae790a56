import { createHash } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import fs from 'node:fs';
import pLimit from 'p-limit';
import { msg } from '../i18n/phrase';
import { hasCode, messageOf } from '../model/errors';
import { NumberedEvent, type KeeperEvent } from '../model/keeper-event';
import { systemClock } from '../platform/clock';
import type { Log } from '../platform/log';
import { replaceFileSync } from '../platform/write-file';
import { SpoolEntry } from './operations';

/** Even with the longest answers, this many events fit in one frame. */
const batchLength = 32;
/** Rewriting the file costs a sync, so committed events are dropped in bulk. */
const dropAfter = 32;

/** Numbers a session's events, and keeps them on disk until the owner has committed them. */
export class Spool {
  private events: NumberedEvent[] = [];
  private last: NumberedEvent | undefined;
  private committed = 0;
  private dropped = 0;
  private readonly inOrder = pLimit(1);
  private readonly changes = new EventEmitter().setMaxListeners(0);

  constructor(
    private readonly file: string,
    private readonly log: Log,
    private readonly clock = systemClock,
  ) {}

  /**
   * Events are spooled in the order of these calls, so one that waits for a checkpoint holds back those after it.
   * Resolves with the event's number once it is on disk. Nothing follows `ended`.
   */
  add(event: KeeperEvent | Promise<KeeperEvent>): Promise<number> {
    return this.inOrder(async () => this.append(await event));
  }

  /** Resolves once all that was added so far is on disk. */
  drained(): Promise<void> {
    return this.inOrder(() => undefined);
  }

  unfinishedEvents(): Promise<NumberedEvent[]> {
    return this.inOrder(() => unfinishedEvents(this.events));
  }

  /** Takes everything up to `after` as committed, and waits for what comes next. */
  async next(after: number): Promise<NumberedEvent[]> {
    this.commit(after);
    while ((this.last?.number ?? 0) <= after) await once(this.changes, 'added');
    return this.events.filter(({ number }) => number > after).slice(0, batchLength);
  }

  async allCommitted(): Promise<void> {
    while (this.committed < (this.last?.number ?? 0)) await once(this.changes, 'committed');
  }

  private append(event: KeeperEvent): number {
    if (this.last?.event.type === 'ended') return this.last.number;
    const numbered = { number: (this.last?.number ?? 0) + 1, at: this.clock.now(), event };
    this.events.push((this.last = numbered));
    this.write(() => appendToSpool(this.file, [numbered]));
    this.changes.emit('added');
    return numbered.number;
  }

  private commit(upTo: number): void {
    this.committed = Math.max(this.committed, upTo);
    this.changes.emit('committed');
    if (this.committed - this.dropped < dropAfter || this.last?.event.type === 'ended') return;
    this.dropped = this.committed;
    // Unfinished events stay, so that whoever finds this keeper dead can close them.
    const unfinished = new Set(unfinishedEvents(this.events));
    this.events = this.events.filter((event) => event.number >= this.committed || unfinished.has(event));
    this.write(() => replaceFileSync(this.file, (draft) => appendToSpool(draft, this.events)));
  }

  /** A full disk must not stop the agent: the owner can still be served from memory. */
  private write(action: () => void): void {
    try {
      action();
    } catch (error) {
      this.log.warn(`The spool could not be written: ${messageOf(error)}`);
    }
  }
}

/** The entries on disk, in rising order. A torn or damaged line costs only itself. */
export function readSpool(file: string): SpoolEntry[] {
  let text: string;
  try {
    text = fs.readFileSync(file, 'utf8');
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return [];
    throw error;
  }
  const entries: SpoolEntry[] = [];
  for (const line of text.split('\n')) {
    const entry = decode(line);
    if (entry && entry.number > (entries.at(-1)?.number ?? 0)) entries.push(entry);
  }
  return entries;
}

/** Returns once the entries are on the disk itself. */
export function appendToSpool(file: string, entries: SpoolEntry[]): void {
  fs.appendFileSync(file, entries.map(encode).join(''), { mode: 0o600, flush: true });
}

/** The entries that this version understands. */
export function knownEvents(entries: SpoolEntry[]): NumberedEvent[] {
  return entries.flatMap((entry) => NumberedEvent.safeParse(entry).data ?? []);
}

/** The newline comes first, so that an entry never continues a torn one. */
function encode(entry: SpoolEntry): string {
  const json = JSON.stringify(entry);
  return `\n${checksum(json)} ${json}`;
}

function decode(line: string): SpoolEntry | undefined {
  const json = line.slice(line.indexOf(' ') + 1);
  if (line !== `${checksum(json)} ${json}`) return undefined;
  return SpoolEntry.safeParse(JSON.parse(json)).data;
}

function checksum(json: string): string {
  return createHash('sha256').update(json).digest('hex').slice(0, 12);
}

/** The events that began something which no later event finished: a turn, a delivery, an approval. */
export function unfinishedEvents(events: NumberedEvent[]): NumberedEvent[] {
  const open = new Map<string, NumberedEvent>();
  for (const numbered of events) {
    const { event } = numbered;
    if (event.type === 'turn-started') open.set(`turn ${event.turnId}`, numbered);
    if (event.type === 'turn-ended') open.delete(`turn ${event.turnId}`);
    if (event.type === 'offered') open.set(`message ${event.messageId}`, numbered);
    else if ('messageId' in event) open.delete(`message ${event.messageId}`);
    if (event.type === 'asked') open.set(`approval ${event.approvalId}`, numbered);
    if (event.type === 'settled') open.delete(`approval ${event.approvalId}`);
  }
  return [...open.values()];
}

/** What becomes of unfinished deliveries and approvals when their session ends. */
export function closingEventsFor(unfinished: NumberedEvent[]): KeeperEvent[] {
  return unfinished.flatMap(({ event }): KeeperEvent[] => {
    if (event.type === 'asked') return [{ type: 'settled', approvalId: event.approvalId, by: 'nobody' }];
    if (event.type !== 'offered') return [];
    const because = String(msg`The session ended while the message was being delivered.`);
    return [{ type: 'unconfirmed', messageId: event.messageId, because }];
  });
}
