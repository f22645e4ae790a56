import type { WebSocket } from 'ws';
import { DevamError } from '../../model/errors';
import { newId } from '../../platform/ids';
import type { Log } from '../../platform/log';
import { readFrame, type Frame, type Params, type RequestId } from './protocol';

/** What passes on a line. Whatever a listener throws, the frame still arrives. */
export interface LineListener {
  /** The TUI's request, and all that it sends later, is held until this resolves. New params replace its own. */
  tuiAsks(line: Line, method: string, params: Params): Promise<Params | undefined>;
  tuiAnswers(line: Line, id: RequestId, result: unknown): void;
  serverAsks(line: Line, id: RequestId, method: string, params: Params): void;
  serverAnswers(line: Line, request: { method: string; params: Params }, response: Frame): void;
  serverTells(frame: Frame): void;
  closed(line: Line): void;
}

/** The server answers at once and works afterwards, so a silence this long means that it hangs. */
const answerMs = 30_000;

/** One connection from the TUI to its server, on which Devam listens and speaks too. */
export class Line {
  private readonly theirs = new Map<RequestId, { method: string; params: Params }>();
  private readonly ours = new Map<RequestId, (response: Frame) => void>();
  private inOrder = Promise.resolve();

  constructor(
    private readonly tui: WebSocket,
    private readonly server: WebSocket,
    private readonly listener: LineListener,
    private readonly log: Log,
  ) {
    tui.on('message', (data: Buffer) => {
      this.inOrder = this.inOrder.then(async () => send(server, await this.fromTui(data.toString())));
    });
    server.on('message', (data: Buffer) => this.fromServer(data.toString()));
    server.once('close', () => {
      for (const settle of this.ours.values()) settle({ error: { message: 'Its server stopped.' } });
      listener.closed(this);
    });
  }

  /** A request of Devam's own. The TUI never sees the response. */
  call(method: string, params: Params): Promise<unknown> {
    const id = `devam-${newId()}`;
    return new Promise((resolve, reject) => {
      const settle = ({ result, error }: Frame) => {
        clearTimeout(timer);
        if (error) reject(new DevamError('refused', error.message));
        else resolve(result);
      };
      const timer = setTimeout(() => settle({ error: { message: 'Its server gave no answer.' } }), answerMs);
      this.ours.set(id, settle);
      this.server.send(JSON.stringify({ id, method, params }), (error) => {
        if (error) settle({ error: { message: 'Its server stopped.' } });
      });
    });
  }

  respond(id: RequestId, result: unknown): void {
    send(this.server, JSON.stringify({ id, result }));
  }

  private async fromTui(text: string): Promise<string> {
    const frame = readFrame(text);
    if (frame?.id === undefined) return text;
    const { id, method } = frame;
    try {
      if (method === undefined) {
        this.listener.tuiAnswers(this, id, frame.result);
        return text;
      }
      this.theirs.set(id, { method, params: frame.params ?? {} });
      const params = await this.listener.tuiAsks(this, method, frame.params ?? {});
      return params ? JSON.stringify({ ...frame, params }) : text;
    } catch {
      this.log.warn(`Could not follow the TUI's ${method ?? 'response'}.`);
      return text;
    }
  }

  private fromServer(text: string): void {
    const frame = readFrame(text) ?? {};
    const { id, method } = frame;
    if (id !== undefined && method === undefined && this.ours.has(id)) return take(this.ours, id)?.(frame);
    send(this.tui, text);
    try {
      if (id === undefined) {
        this.listener.serverTells(frame);
      } else if (method !== undefined) {
        this.listener.serverAsks(this, id, method, frame.params ?? {});
      } else {
        const request = take(this.theirs, id);
        if (request) this.listener.serverAnswers(this, request, frame);
      }
    } catch {
      this.log.warn(`Could not follow the server's ${method ?? 'response'}.`);
    }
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
