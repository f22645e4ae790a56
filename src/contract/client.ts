import { setTimeout as sleep } from 'node:timers/promises';
import { msg } from '../i18n/phrase';
import { DevamError, hasCode, messageOf } from '../model/errors';
import { withTimeout } from '../platform/clock';
import { Listeners } from '../platform/listeners';
import type { Home } from '../platform/paths';
import { connect, type Connection } from './connect';
import type { Devam, InputOf, OperationName, OutputOf } from './devam';
import type { OwnerEvent } from './events';

export type ClientState = { kind: 'connecting' | 'connected' } | { kind: 'waiting'; error: DevamError };

export interface ClientOptions {
  home: Home;
  caller: () => InputOf<'caller.hello'>;
  /** Runs before every attempt to connect. A trusted window becomes the owner here, if it can. */
  claim?: () => Promise<void>;
  /** Runs on every new connection, before other calls go through it: register launch profiles here. */
  greet?: (devam: Devam) => Promise<void>;
}

/** Short, so that a takeover goes unnoticed. An attempt only reads the lock. */
const retryMs = 250;
/** How long a call waits for an owner. A takeover takes well under this. */
const waitForOwnerMs = 15_000;

/**
 * A connection that outlives owners. A call that is cut off is made again on the next one, which is safe because
 * operations are idempotent or carry an id.
 */
export class Client implements Devam {
  state: ClientState = { kind: 'connecting' };

  private readonly events = new Listeners<OwnerEvent>();
  private readonly states = new Listeners<ClientState>();
  private connection: Connection | undefined;
  private closed = false;

  readonly onEvent = this.events.add;
  readonly onState = this.states.add;

  constructor(private readonly options: ClientOptions) {
    void this.stayConnected();
  }

  async call<Name extends OperationName>(name: Name, input: InputOf<Name>): Promise<OutputOf<Name>> {
    for (;;) {
      const connection = await this.connected();
      try {
        return await connection.call(name, input);
      } catch (error) {
        const cutOff =
          hasCode(error, 'unreachable') &&
          (await withTimeout(
            retryMs,
            connection.closed.then(() => true),
          ));
        if (!cutOff) throw error;
      }
    }
  }

  /** Says hello again, as after the window was trusted. */
  reconnect(): void {
    this.connection?.close();
  }

  close(): void {
    this.closed = true;
    this.connection?.close();
  }

  private async connected(): Promise<Connection> {
    const deadline = Date.now() + waitForOwnerMs;
    while (!this.connection || this.state.kind !== 'connected') {
      const givingUp = this.closed || Date.now() > deadline;
      if (this.state.kind === 'waiting' && (givingUp || !this.isWorthWaiting(this.state.error)))
        throw this.state.error;
      if (this.closed) throw new DevamError('unreachable', msg`The connection to Devam was closed.`);
      await sleep(20);
    }
    return this.connection;
  }

  /** An untrusted window cannot become the owner, so it does not wait for one. */
  private isWorthWaiting(error: DevamError): boolean {
    return (
      error.code === 'unreachable' || (error.code === 'no-owner' && this.options.caller().trusted === true)
    );
  }

  private async stayConnected(): Promise<void> {
    while (!this.closed) {
      try {
        await this.options.claim?.();
        await this.use(await connect(this.options.home, this.options.caller()));
        this.setState({ kind: 'connecting' });
      } catch (error) {
        const known = error instanceof DevamError ? error : new DevamError('internal', messageOf(error));
        this.setState({ kind: 'waiting', error: known });
        await sleep(retryMs, undefined, { ref: false });
      }
    }
  }

  private async use(connection: Connection): Promise<void> {
    try {
      connection.onEvent((event) => this.events.emit(event));
      await this.options.greet?.(connection);
      if (this.closed) return;
      this.connection = connection;
      this.setState({ kind: 'connected' });
      this.events.emit({ type: 'changed' });
      await connection.closed;
    } finally {
      this.connection = undefined;
      connection.close();
    }
  }

  private setState(state: ClientState): void {
    const words = (of: ClientState) => (of.kind === 'waiting' ? of.error.message : of.kind);
    const changed = words(state) !== words(this.state);
    this.state = state;
    if (changed) this.states.emit(state);
  }
}
