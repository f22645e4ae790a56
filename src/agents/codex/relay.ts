import { once } from 'node:events';
import http from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer, type WebSocket } from 'ws';
import { sameToken } from '../../platform/ids';
import type { Endpoint } from './endpoint';

export interface RelayEnds {
  /** Opens the server's side, paused. */
  connect(): Promise<WebSocket>;
  /** Gets both sockets before either has spoken, and carries the frames from then on. */
  joined(tui: WebSocket, server: WebSocket): void;
  failed(error: unknown): void;
}

/** Listens where the TUI expects its server. Each of the TUI's connections gets one of its own to the real server. */
export async function openRelay(endpoint: Endpoint, ends: RelayEnds): Promise<{ close(): void }> {
  // A prompt may carry images, so frames have no limit here.
  const tuis = new WebSocketServer({ noServer: true, maxPayload: 0 });

  async function join(request: http.IncomingMessage, stream: Duplex, head: Buffer) {
    const server = await ends.connect();
    if (stream.destroyed) {
      server.terminate();
      return;
    }
    stream.once('close', () => server.terminate());
    tuis.handleUpgrade(request, stream, head, (tui) => {
      tui.on('error', () => tui.terminate());
      server.once('close', () => tui.terminate());
      ends.joined(tui, server);
      server.resume();
    });
  }

  const listener = http.createServer((_request, response) => response.writeHead(426).end());
  listener.on('upgrade', (request, stream, head) => {
    stream.on('error', () => stream.destroy());
    if (endpoint.token && !sameToken(request.headers.authorization, `Bearer ${endpoint.token}`)) {
      stream.end('HTTP/1.1 401 Unauthorized\r\n\r\n');
      return;
    }
    join(request, stream, head).catch((error: unknown) => {
      stream.destroy();
      ends.failed(error);
    });
  });
  await once(listener.listen(endpoint.address), 'listening');

  return {
    close() {
      for (const tui of tuis.clients) tui.terminate();
      listener.close();
      endpoint.clear();
    },
  };
}
