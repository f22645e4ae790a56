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

export async function attachTerminal(
  address: Address,
  size: TerminalSize,
  onOutput: (data: string) => void,
): Promise<Attachment> {
  const socket = await connectToSocket(address, terminalRoute);
  const send = (frame: string | Buffer) => socket.send(frame, () => undefined);
  const decoder = new TextDecoder();
  socket.on('message', (data: Buffer) => onOutput(decoder.decode(data, { stream: true })));
  socket.resume();
  send(JSON.stringify(size));
  return {
    write: (data) => send(Buffer.from(data)),
    resize: (next) => send(JSON.stringify(next)),
    detach: () => socket.close(),
    closed: new Promise((resolve) => {
      socket.once('close', (code) => resolve(code === sessionEndedCode ? 'ended' : 'detached'));
    }),
  };
}
