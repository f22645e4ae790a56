import { once } from 'node:events';
import http from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer, type WebSocket } from 'ws';
import { DevamError, messageOf } from '../../model/errors';
import { newId, sameToken } from '../../platform/ids';
import type { Log } from '../../platform/log';
import type { Endpoint } from './app-server';
import { readFrame, type Frame, type Params, type RequestId } from './protocol';

interface RelayEnds {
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

/** Sees everything that passes on a connection. */
export interface ConnectionListener {
  /**
   * The TUI's request, and all that it sends later, is held until this resolves. New params replace its own. If it
   * rejects, the request fails and the server never sees it.
   */
  onTuiRequest(line: Connection, method: string, params: Params): Promise<Params | undefined>;
  /** Returns whether the answer may go on to the server. */
  onTuiResponse(id: RequestId, result: unknown): boolean;
  onServerRequest(line: Connection, id: RequestId, method: string, params: Params): void;
  /** A returned result replaces the server's. */
  onServerResponse(
    line: Connection,
    request: { method: string; params: Params },
    response: Frame,
  ): Params | undefined;
  onNotification(frame: Frame): void;
  onClose(line: Connection): void;
}

/** The server answers at once and works afterwards, so a silence this long means that it hangs. */
const answerMs = 30_000;
/** JSON-RPC's code. */
const internalError = -32603;

/** One connection from the TUI to its server, which Devam reads and also sends its own requests on. */
export class Connection {
  private readonly tuiRequests = new Map<RequestId, { method: string; params: Params }>();
  private readonly ownRequests = new Map<RequestId, (response: Frame | string) => void>();
  private inOrder = Promise.resolve();

  constructor(
    private readonly tui: WebSocket,
    private readonly server: WebSocket,
    private readonly listener: ConnectionListener,
    private readonly log: Log,
  ) {
    tui.on('message', (data: Buffer) => {
      this.inOrder = this.inOrder.then(() => this.fromTui(data.toString()));
    });
    server.on('message', (data: Buffer) => this.fromServer(data.toString()));
    server.once('close', () => {
      for (const settle of this.ownRequests.values()) settle('Its server stopped.');
      listener.onClose(this);
    });
  }

  /**
   * A request of Devam's own. The TUI never sees the response. It rejects with `refused` if the server turned it down,
   * and with `unreachable` if the server may have taken it.
   */
  call(method: string, params: Params): Promise<unknown> {
    const id = `devam-${newId()}`;
    return new Promise((resolve, reject) => {
      const settle = (response: Frame | string) => {
        clearTimeout(timer);
        if (typeof response === 'string') reject(new DevamError('unreachable', response));
        else if (response.error) reject(new DevamError('refused', response.error.message));
        else resolve(response.result);
      };
      const timer = setTimeout(() => settle('Its server gave no answer.'), answerMs);
      this.ownRequests.set(id, settle);
      this.server.send(JSON.stringify({ id, method, params }), (error) => {
        if (error) settle('Its server stopped.');
      });
    });
  }

  /** Adds `text` to what the model reads, without showing it or starting a turn. Never rejects. */
  async tellModel(threadId: unknown, text: string): Promise<void> {
    const items = [{ type: 'message', role: 'user', content: [{ type: 'input_text', text }] }];
    await this.call('thread/inject_items', { threadId, items }).catch((error: unknown) => {
      this.log.warn(`Codex did not take a note for the model. ${messageOf(error)}`);
    });
  }

  respond(id: RequestId, result: unknown): void {
    send(this.server, JSON.stringify({ id, result }));
  }

  private async fromTui(text: string): Promise<void> {
    const frame = readFrame(text) ?? {};
    const { id, method } = frame;
    if (id === undefined || method === undefined) {
      if (id === undefined || this.listener.onTuiResponse(id, frame.result)) send(this.server, text);
      return;
    }
    try {
      const params = await this.listener.onTuiRequest(this, method, frame.params ?? {});
      this.tuiRequests.set(id, { method, params: params ?? frame.params ?? {} });
      send(this.server, params ? JSON.stringify({ ...frame, params }) : text);
    } catch (error) {
      // Passed on as it is, it could open a review that is not read-only.
      send(this.tui, JSON.stringify({ id, error: { code: internalError, message: messageOf(error) } }));
    }
  }

  private fromServer(text: string): void {
    const frame = readFrame(text) ?? {};
    const { id, method } = frame;
    if (id !== undefined && method === undefined && this.ownRequests.has(id))
      return take(this.ownRequests, id)?.(frame);
    let result: Params | undefined;
    try {
      if (id === undefined) {
        this.listener.onNotification(frame);
      } else if (method !== undefined) {
        this.listener.onServerRequest(this, id, method, frame.params ?? {});
      } else {
        const request = take(this.tuiRequests, id);
        result = request && this.listener.onServerResponse(this, request, frame);
      }
    } catch {
      this.log.warn(`Could not follow the server's ${method ?? 'response'}.`);
    }
    send(this.tui, result ? JSON.stringify({ ...frame, result }) : text);
  }
}

/** A frame for a closed socket is dropped: its `close` event tells the rest. */
function send(socket: WebSocket, text: string): void {
  socket.send(text, () => undefined);
}

function take<T>(requests: Map<RequestId, T>, id: RequestId): T | undefined {
  const request = requests.get(id);
  requests.delete(id);
  return request;
}
