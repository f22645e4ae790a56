import { once } from 'node:events';
import http from 'node:http';
import type net from 'node:net';
import type { Duplex } from 'node:stream';
import { WebSocket, WebSocketServer } from 'ws';
import { newSocketPath, removeSocket } from '../../platform/sockets';

export interface Relay {
  /** What the TUI is given as `--remote`. */
  address: string;
  close(): void;
}

export interface RelayEnds {
  connect(): Promise<net.Socket>;
  /** Gets both sockets before either has spoken, and carries the frames from then on. */
  joined(tui: WebSocket, server: WebSocket): void;
  failed(error: unknown): void;
}

/** A conversation's history can come as one frame, and neither end expects a limit. */
const unlimited = { maxPayload: 0, perMessageDeflate: false };

/** Listens where the TUI expects its server, in a folder that only this user can enter. */
export async function openRelay(ends: RelayEnds): Promise<Relay> {
  const path = newSocketPath();
  const tuis = new WebSocketServer({ noServer: true, ...unlimited });

  async function join(request: http.IncomingMessage, stream: Duplex, head: Buffer) {
    const upstream = await ends.connect().catch((error: unknown) => {
      ends.failed(error);
      throw error;
    });
    const server = new WebSocket(`ws://localhost${request.url ?? '/'}`, {
      createConnection: () => upstream,
      ...unlimited,
    });
    server.on('error', () => server.terminate());
    await once(server, 'open');
    if (stream.destroyed) return server.terminate();
    stream.once('close', () => server.terminate());
    tuis.handleUpgrade(request, stream, head, (tui) => {
      tui.on('error', () => tui.terminate());
      server.once('close', () => tui.terminate());
      ends.joined(tui, server);
    });
  }

  const listener = http.createServer((_request, response) => response.writeHead(426).end());
  listener.on('upgrade', (request, stream, head) => {
    stream.on('error', () => stream.destroy());
    // The TUI tries again by itself after a refusal.
    join(request, stream, head).catch(() => stream.destroy());
  });
  await once(listener.listen(path), 'listening');

  return {
    address: `unix://${path}`,
    close() {
      for (const tui of tuis.clients) tui.terminate();
      listener.close();
      removeSocket(path);
    },
  };
}
