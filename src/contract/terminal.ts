import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { WebSocket } from 'ws';
import * as z from 'zod';
import { connectToSocket, type Address } from '../platform/sockets';

/**
 * A terminal speaks to its keeper directly, so keystrokes never wait for the owner and a takeover does not blink.
 * Binary frames are the terminal's bytes, in both directions. Text frames are a `TerminalSize`, to the keeper;
 * the first one asks for the screen to be replayed.
 */
export const terminalRoute = 'terminal/1';

const Cells = z.number().int().min(1).max(2000);
export const TerminalSize = z.object({ columns: Cells, rows: Cells });
export type TerminalSize = z.infer<typeof TerminalSize>;

/** The close code with which a keeper says that its agent has ended. */
export const sessionEndedCode = 4000;

export interface Attachment {
  write(data: string): void;
  resize(size: TerminalSize): void;
  /** Leaves the agent running. */
  detach(): void;
  closed: Promise<'ended' | 'detached'>;
}

/** A promise from `onOutput` holds back further output until it resolves. */
export async function attachTerminal(
  address: Address,
  size: TerminalSize,
  onOutput: (data: string) => unknown,
): Promise<Attachment> {
  const socket = await connectToSocket(address, terminalRoute);
  const send = (frame: string | Buffer) => socket.send(frame, () => undefined);
  const decoder = new TextDecoder();
  const closed = readOutput(socket, (bytes) => onOutput(decoder.decode(bytes, { stream: true })));
  send(JSON.stringify(size));
  return {
    write: (data) => send(Buffer.from(data)),
    resize: (next) => send(JSON.stringify(next)),
    detach: () => socket.close(),
    closed: closed.then((code) => (code === sessionEndedCode ? 'ended' : 'detached')),
  };
}

/**
 * Hands a keeper's output to `show`, and resolves to the close code after the last of it. While a promise from `show` is
 * pending the keeper is not read. It then gathers its output, or skips ahead and sends the screen afresh.
 */
export function readOutput(keeper: WebSocket, show: (bytes: Buffer) => unknown): Promise<number> {
  const unshown: Buffer[] = [];
  let waiting = false;

  async function showAll(): Promise<void> {
    while (unshown.length > 0) {
      const shown = show(Buffer.concat(unshown.splice(0)));
      if (!(shown instanceof Promise)) return;
      waiting = true;
      keeper.pause();
      await Promise.allSettled([shown]);
      keeper.resume();
      // What came meanwhile is read now, and shown as one.
      await nextTurn();
      waiting = false;
    }
  }

  keeper.on('message', (data: Buffer) => {
    unshown.push(data);
    if (!waiting) void showAll();
  });
  keeper.resume();
  return new Promise((resolve) => {
    keeper.once('close', (code) => {
      void showAll();
      resolve(code);
    });
  });
}

/** Drawing this much takes a browser a millisecond, with time to spare for everything else that it shows. */
const charactersPerMs = 2000;
/** An agent has redrawn its input within this long of a key. */
const echoMs = 250;

/** Spaces out the output for a terminal that cannot say when it has drawn, except for the echo of keys. */
export class OutputPace {
  private keyAt = 0;
  private hurry: (() => void) | undefined;

  typed(): void {
    this.keyAt = Date.now();
    this.hurry?.();
  }

  /** Resolves when it may be given more: once `length` characters can have been drawn, and `ready` has resolved. */
  async after(length: number, ready: () => PromiseLike<unknown>): Promise<void> {
    const drawn = sleep(length / charactersPerMs);
    const typed = new Promise<void>((resolve) => (this.hurry = resolve));
    await Promise.all([drawn, Date.now() - this.keyAt > echoMs && Promise.race([ready(), typed])]);
  }
}
