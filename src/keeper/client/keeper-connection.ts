import { EventEmitter, once } from 'node:events';
import { setImmediate as nextTick, setTimeout as sleep } from 'node:timers/promises';
import { msg } from '../../i18n/phrase';
import { DevamError, hasCode, messageOf } from '../../model/errors';
import type { NumberedEvent } from '../../model/keeper-event';
import type { Ending } from '../../model/session';
import type { Log } from '../../platform/log';
import type { Home } from '../../platform/paths';
import { isRunning, signalProcess } from '../../platform/processes';
import { createRpcPeer, type Input, type Output, type Peer } from '../../platform/rpc';
import { connectToSocket, type Address } from '../../platform/sockets';
import { keeperFolder, readRecord, type KeeperFolder, type KeeperRecord } from '../folder';
import { keeperOperations, keeperRoute, type KeeperOperations, type SpoolEntry } from '../operations';
import { knownEvents, readSpool } from '../spool';
import { lastEvents, removeRemains } from './remains';

export interface EventConsumer {
  after: number;
  /** Returning commits the events. After a throw they are offered again. */
  onEvents(events: NumberedEvent[]): void;
}

interface Connection {
  peer: Peer<KeeperOperations>;
  address: Address;
}

/** Quick at first, since a dropped connection mostly means a keeper that has just exited; then gentle. */
const retryMs = { first: 20, longest: 2000 };

const lost: Ending = {
  reason: 'lost',
  detail: String(
    msg`The session was cut off, as by a restart of the computer. Continue the task to resume it.`,
  ),
};

/** Keeps a connection to one keeper and reads its events, until `ended` is committed or it is released. */
export class KeeperConnection {
  private state: 'following' | 'ended' | 'released' = 'following';
  private cursor: number;
  private current: Connection | undefined;
  private record: KeeperRecord | undefined;
  private killed = false;
  private pauseMs = retryMs.first;
  private readonly folder: KeeperFolder;
  private readonly changes = new EventEmitter().setMaxListeners(0);

  constructor(
    private readonly context: { home: Home; log: Log },
    id: string,
    private readonly reader: EventConsumer,
  ) {
    this.cursor = reader.after;
    this.folder = keeperFolder(context.home, id);
    void this.follow();
  }

  get isOver(): boolean {
    return this.state !== 'following';
  }

  async connection(): Promise<Connection> {
    while (!this.isOver) {
      if (this.current) return this.current;
      await once(this.changes, 'change');
    }
    throw new DevamError('conflict', msg`The session has ended. Continue the task to resume it.`);
  }

  /** Asks again on a new connection when one drops, so it is only for operations that can be repeated. */
  async call<Name extends keyof KeeperOperations>(
    name: Name,
    input: Input<KeeperOperations, Name>,
  ): Promise<Output<KeeperOperations, Name>> {
    for (;;) {
      const { peer } = await this.connection();
      try {
        return await peer.call(name, input);
      } catch (error) {
        if (!hasCode(error, 'unreachable')) throw error;
        await sleep(retryMs.first);
      }
    }
  }

  /** Resolves once the event with this number is committed, or `ended` is. */
  async reached(number: number): Promise<void> {
    while (!this.isOver && this.cursor < number) await once(this.changes, 'change');
    if (this.state === 'released')
      throw new DevamError('unreachable', msg`Another window has taken over. Try again.`);
  }

  /** Gives up on the keeper and ends its session from outside. */
  kill(): void {
    if (this.isOver) return;
    this.killed = true;
    const record = readRecord(this.folder) ?? this.record;
    if (record && record.process.pid !== process.pid) signalProcess(record.process, 'SIGKILL');
    this.current?.peer.close();
  }

  release(): void {
    if (!this.isOver) this.state = 'released';
    this.current?.peer.close();
    this.changes.emit('change');
  }

  private async follow(): Promise<void> {
    // The caller gets its keeper before its first event.
    await nextTick();
    let lastWarning = '';
    while (!this.isOver) {
      try {
        await this.attempt();
      } catch (error) {
        if (messageOf(error) !== lastWarning && !hasCode(error, 'unreachable')) {
          this.context.log.warn(`Following a keeper: ${(lastWarning = messageOf(error))}`);
        }
      }
      await this.pause();
    }
  }

  private async attempt(): Promise<void> {
    const record = (this.record = readRecord(this.folder) ?? this.record);
    if (!record || this.killed || this.isGone(record)) {
      const ending: Ending = this.killed ? { reason: 'stopped' } : lost;
      this.forward(await lastEvents({ ...this.context, folder: this.folder, record }, this.cursor, ending));
    } else if (record.address) {
      await this.listen(record.address);
    }
  }

  /** A keeper stops listening soon after its last event, and its spool has the rest. */
  private isGone({ process }: KeeperRecord): boolean {
    return !isRunning(process) || knownEvents(readSpool(this.folder.spool)).at(-1)?.event.type === 'ended';
  }

  private async listen(address: Address): Promise<void> {
    const peer = createRpcPeer(await connectToSocket(address, keeperRoute), {
      ours: {},
      handlers: {},
      theirs: keeperOperations,
    });
    this.current = { peer, address };
    this.changes.emit('change');
    try {
      while (!this.isOver && !this.killed) {
        const entries = await peer.call('events', { after: this.cursor });
        try {
          this.forward(entries);
        } catch (error) {
          this.context.log.warn(`A session's events were not recorded yet: ${messageOf(error)}`);
          await this.pause();
        }
      }
      // Saying that `ended` is committed lets the keeper exit at once, which is the only answer it gives.
      if (this.state === 'ended') await peer.call('events', { after: this.cursor });
    } finally {
      this.current = undefined;
      peer.close();
    }
  }

  private forward(entries: SpoolEntry[]): void {
    if (this.isOver) return;
    const known = knownEvents(entries);
    const fresh = known.filter(({ number }) => number > this.cursor);
    if (fresh.length > 0) this.reader.onEvents(fresh);
    this.cursor = Math.max(this.cursor, entries.at(-1)?.number ?? 0);
    this.pauseMs = retryMs.first;
    try {
      if (known.at(-1)?.event.type !== 'ended') return;
      this.state = 'ended';
      removeRemains({ ...this.context, folder: this.folder, record: this.record });
    } finally {
      this.changes.emit('change');
    }
  }

  private async pause(): Promise<void> {
    if (!this.isOver) await sleep(this.pauseMs);
    this.pauseMs = Math.min(this.pauseMs * 2, retryMs.longest);
  }
}
