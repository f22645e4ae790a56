import { msg } from '../../i18n/phrase';
import type { Answer } from '../../model/approval';
import { DevamError } from '../../model/errors';
import { withTimeout } from '../../platform/clock';
import type { Log } from '../../platform/log';
import type { Home } from '../../platform/paths';
import type { Input, Output } from '../../platform/rpc';
import type { Address } from '../../platform/sockets';
import type { ContextUpdate, KeeperOperations, OutgoingMessage } from '../operations';
import { KeeperConnection, type EventConsumer } from './keeper-connection';

/**
 * A keeper, as its owner steers it. A call fails with `conflict` once the session has ended, and with `unreachable`
 * when the keeper does not answer in time, in which case it may still take effect.
 */
export interface Keeper {
  /** Resolves when the message is queued. A second call with the same id only updates a message that still waits. */
  send(message: OutgoingMessage): Promise<void>;
  /** False once the agent may have the message. */
  cancel(messageId: string): Promise<boolean>;
  /** Replaces the news that goes with the agent's next prompt, and the reminder for after a compaction. */
  tell(update: ContextUpdate): Promise<void>;
  interrupt(): Promise<void>;
  answer(approvalId: string, answer: Answer): Promise<void>;
  /** If a turn is open, resolves once `onEvents` has had its `turn-progress`. */
  checkpoint(): Promise<void>;
  /** For an agent that gives no signals. Resolves once `onEvents` has had the turn's end, or the new turn's start. */
  turn(to: 'close' | 'open'): Promise<void>;
  /** Gives the agent `ms` to exit. If it does, resolves once `onEvents` has had `ended`. */
  watchForExit(ms: number): Promise<void>;
  /** Ends the whole process tree, and resolves once `onEvents` has had `ended`. */
  stop(): Promise<void>;
  terminal(): Promise<Address>;
  /** Stops following. The keeper lives on. */
  release(): void;
}

/** A keeper answers in milliseconds, so one that takes this long is frozen. */
const answerMs = 20_000;
/** Allows for the keeper's own limits on taking and comparing checkpoints. */
const checkpointMs = 60_000;
/** Killing a keeper that is merely slow loses nothing, so a stop is less patient. */
const acceptStopMs = 4000;

/** Hands `onEvents` every event above `after`, in order, whether the keeper is alive, comes back or is dead. */
export function followKeeper(context: { home: Home; log: Log }, id: string, reader: EventConsumer): Keeper {
  const connection = new KeeperConnection(context, id, reader);

  async function inTime<T>(work: Promise<T>, ms = answerMs): Promise<T> {
    const done = await withTimeout(ms, Promise.all([work]));
    if (done) return done[0];
    throw new DevamError(
      'unreachable',
      msg`The session does not answer. Wait for it, or stop the run and continue.`,
    );
  }

  function ask<Name extends keyof KeeperOperations>(
    name: Name,
    input: Input<KeeperOperations, Name>,
    ms?: number,
  ): Promise<Output<KeeperOperations, Name>> {
    return inTime(connection.call(name, input), ms);
  }

  return {
    send: (message) => ask('send', message),
    cancel: (messageId) => ask('cancel', { messageId }),
    tell: (update) => ask('tell', update),
    // These must not wait for a connection without limit: acting late would surprise the person.
    interrupt: async () => inTime((await inTime(connection.connection())).peer.call('interrupt', {})),
    answer: async (approvalId, answer) =>
      inTime((await inTime(connection.connection())).peer.call('answer', { approvalId, answer })),
    async checkpoint() {
      try {
        await inTime(connection.reached(await ask('checkpoint', {}, checkpointMs)));
      } catch (error) {
        // A session that has ended has no open turn.
        if (!connection.isOver) throw error;
      }
    },
    turn: async (to) => inTime(connection.reached(await ask('turn', { to }, checkpointMs))),
    async watchForExit(ms) {
      try {
        if (!(await ask('outlasts', { ms }))) await inTime(connection.reached(Infinity), checkpointMs);
      } catch (error) {
        if (!connection.isOver) throw error;
      }
    },
    async stop() {
      try {
        await ask('stop', {}, acceptStopMs);
        await inTime(connection.reached(Infinity), checkpointMs);
      } catch {
        // It is frozen, or has ended already.
        connection.kill();
        await inTime(connection.reached(Infinity), checkpointMs);
      }
    },
    terminal: async () => (await inTime(connection.connection())).address,
    release: () => connection.release(),
  };
}
