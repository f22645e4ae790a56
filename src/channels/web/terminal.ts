import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { WebSocketServer, type WebSocket } from 'ws';
import { OutputPace, readOutput, terminalRoute } from '../../contract/terminal';
import { heartbeatMs, terminalCloseCodes, terminalProtocol } from '../../contract/web-protocol';
import { limits } from '../../model/limits';
import { connectToSocket } from '../../platform/sockets';
import { checkSource, withoutPrefix } from './requests';
import type { WebBackend } from './routes';

/** Often enough for a spinner, and seldom enough for a phone's battery. */
const frameMs = 50;
/** WebSocket's close code for a connection that broke. */
const brokenCode = 1011;

/** Relays live terminals to the devices that were granted them at the desk. */
export class TerminalRelay {
  private readonly devices = new Map<WebSocket, string>();
  private readonly sockets = new WebSocketServer({
    noServer: true,
    maxPayload: limits.messageBytes,
    handleProtocols: () => terminalProtocol,
  });

  constructor(private readonly backend: WebBackend) {}

  upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): void {
    stream.on('error', () => stream.destroy());
    const addresses = this.backend.addresses();
    try {
      checkSource(request.headers, addresses);
      const { pathname, searchParams } = new URL(request.url ?? '', 'http://localhost');
      if (withoutPrefix(pathname, addresses) !== '/api/terminal') throw new Error('Not the terminal.');
      // A browser lets a page set no header of a WebSocket but this one, and an address would end up in proxies' logs.
      const token = request.headers['sec-websocket-protocol']?.split(',')[1]?.trim() ?? '';
      this.sockets.handleUpgrade(request, stream, head, (page) => {
        page.on('error', () => page.terminate());
        void this.relay(page, token, searchParams)
          .catch(() => terminalCloseCodes.notLive)
          .then((refusal) => refusal && close(page, refusal));
      });
    } catch {
      stream.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    }
  }

  /** Closes a device's terminals. Nothing more that it sends reaches an agent. */
  cut(device: string, code: number): void {
    for (const [page, owner] of this.devices) if (owner === device) close(page, code);
  }

  close(): void {
    for (const page of this.sockets.clients) page.terminate();
  }

  /** Resolves to a close code if it is refused. A page cannot read why a handshake failed, so it is accepted first. */
  private async relay(page: WebSocket, token: string, query: URLSearchParams): Promise<number | undefined> {
    const device = this.backend.devices.authenticate(token);
    if (typeof device !== 'object') return terminalCloseCodes.unpaired;
    if (!device.terminal) return terminalCloseCodes.notGranted;
    this.devices.set(page, device.id);
    page.once('close', () => this.devices.delete(page)).pause();

    const address = await this.backend.terminalOf(
      Number(query.get('task')),
      Number(query.get('run')) || undefined,
    );
    if (!address) return terminalCloseCodes.notLive;
    const keeper = await connectToSocket(address, terminalRoute);
    if (page.readyState !== page.OPEN) {
      keeper.terminate();
      return undefined;
    }

    const pace = new OutputPace();
    page.on('message', (data: Buffer, binary) => {
      pace.typed();
      if (page.readyState === page.OPEN) keeper.send(data, { binary }, () => undefined);
    });
    const show = (output: Buffer) =>
      Promise.all([
        new Promise((sent) => page.send(output, sent)),
        pace.after(output.length, () => sleep(frameMs)),
      ]);
    void readOutput(keeper, show).then((code) =>
      close(page, code === terminalCloseCodes.ended ? code : brokenCode),
    );
    page.once('close', () => keeper.terminate());
    dropWhenSilent(page);
    page.resume();
    return undefined;
  }
}

/** A paused socket would never read the page's answer to the close. */
function close(page: WebSocket, code: number): void {
  page.close(code);
  page.resume();
}

/** A phone that sleeps does not close its socket, and an attached terminal keeps an idle agent running. */
function dropWhenSilent(page: WebSocket): void {
  let unanswered = 0;
  const timer = setInterval(() => (++unanswered > 3 ? page.terminate() : page.ping()), heartbeatMs).unref();
  page.on('pong', () => (unanswered = 0)).once('close', () => clearInterval(timer));
}
