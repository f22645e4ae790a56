import { spawn, type ChildProcess } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import net from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { WebSocket } from 'ws';
import { DevamError, messageOf } from '../../model/errors';
import { newToken } from '../../platform/ids';
import { newSocketPath, removeSocket } from '../../platform/sockets';
import type { AgentHost, AgentStart } from '../adapter';

/** It listens within a second as a rule, but a new version first migrates its databases. */
const startMs = 30_000;
/** It does not say when it listens. A refused connection costs next to nothing, and the person is waiting. */
const retryMs = 20;
/** With no MCP server, it has exited well within this. */
const lingerMs = 400;
/** After this many starts, the session fails instead of restarting the server. */
const mostStarts = 4;
const lastErrorLength = 600;

/** One terminal's own `codex app-server`. */
export class AppServer {
  private child: ChildProcess | undefined;
  private startsLeft = mostStarts;
  private lastError = '';

  constructor(
    private readonly start: AgentStart,
    private readonly options: string[],
    private readonly endpoint: Endpoint,
    private readonly host: AgentHost,
  ) {}

  /** Starts the server if it is not running, and connects to it. The socket comes back paused. */
  async connect(): Promise<WebSocket> {
    const running = this.child;
    const child = running ?? this.spawn();
    const end = Date.now() + startMs;
    while (this.child === child && Date.now() < end) {
      const socket = this.openSocket();
      try {
        await once(socket, 'open');
        socket.pause();
        return socket;
      } catch {
        // Not listening yet.
        await sleep(retryMs);
      }
    }
    // The TUI can notice that the server has died before Devam does.
    if (running && this.child !== running) return this.connect();
    throw new DevamError('launch-failed', `Codex's app-server did not start. ${this.lastError}`.trim());
  }

  /**
   * With an MCP server of the person's, it sleeps for two seconds on its way out. Call this when it has closed a
   * connection with no turn open, and so has nothing left to save.
   */
  async endIfLingering(): Promise<void> {
    const { child } = this;
    await sleep(lingerMs, undefined, { ref: false });
    if (!child?.pid || this.child !== child || process.platform === 'win32') return;
    const socket = this.openSocket();
    const isListening = await once(socket, 'open').then(
      () => true,
      () => false,
    );
    socket.terminate();
    if (!isListening && this.child === child) process.kill(-child.pid, 'SIGKILL');
  }

  close(): void {
    this.startsLeft = 0;
    this.child?.kill();
    this.endpoint.clear();
  }

  private openSocket(): WebSocket {
    const { address, token } = this.endpoint;
    // A made-up socket file in the URL keeps VS Code's proxy out of it.
    const socket = new WebSocket('ws+unix:/codex:/rpc', {
      createConnection: () => net.connect(address),
      headers: token ? { authorization: `Bearer ${token}` } : {},
      handshakeTimeout: startMs,
      // A conversation's history can come as one frame.
      maxPayload: 0,
      perMessageDeflate: false,
    });
    return socket.on('error', () => socket.terminate());
  }

  private spawn(): ChildProcess {
    if (this.startsLeft-- <= 0) {
      throw new DevamError('launch-failed', `Codex's app-server keeps stopping. ${this.lastError}`.trim());
    }
    this.endpoint.clear();
    this.lastError = '';
    const { command, directory, environment } = this.start;
    const args = [...this.options, ...this.endpoint.serverArguments];
    const child = spawn(command.file, args, {
      cwd: directory,
      env: environment,
      stdio: ['ignore', 'ignore', 'pipe'],
      windowsHide: true,
      // A group of its own holds the server and npm's launcher for it, and none of what the server starts.
      detached: process.platform !== 'win32',
    });
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.lastError =
        stripVTControlCharacters(text).trim().split('\n').at(-1)?.slice(0, lastErrorLength) ?? '';
    });
    const gone = () => {
      if (this.child === child) this.child = undefined;
    };
    child.once('exit', gone).on('error', (error) => {
      this.lastError = messageOf(error);
      gone();
    });
    if (child.pid) this.host.adopt(child.pid);
    return (this.child = child);
  }
}

/** A place to listen that only this user can reach. */
export interface Endpoint {
  /** In the form that Codex's flags take. */
  url: string;
  /** In the form that `net` takes. */
  address: { path: string } | { host: string; port: number };
  /** The bearer token for a loopback port, which any local user can reach. */
  token?: string;
  /** What makes `codex app-server` listen here. */
  serverArguments: string[];
  /** Removes what a listener left behind. */
  clear(): void;
}

export function socketEndpoint(): Promise<Endpoint> {
  const path = newSocketPath();
  const url = `unix://${path}`;
  return Promise.resolve({
    url,
    address: { path },
    serverArguments: ['--listen', url],
    clear: () => removeSocket(path),
  });
}

export async function loopbackEndpoint(): Promise<Endpoint> {
  const host = '127.0.0.1';
  const probe = net.createServer().listen(0, host);
  await once(probe, 'listening');
  const { port } = probe.address() as net.AddressInfo;
  await once(probe.close(), 'close');

  const url = `ws://${host}:${port}`;
  const token = newToken();
  const digest = createHash('sha256').update(token).digest('hex');
  return {
    url,
    address: { host, port },
    token,
    serverArguments: ['--listen', url, '--ws-auth', 'capability-token', '--ws-token-sha256', digest],
    clear: () => undefined,
  };
}
