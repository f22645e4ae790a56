import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import net from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { DevamError, messageOf } from '../../model/errors';
import { newSocketPath, removeSocket } from '../../platform/sockets';
import type { AgentHost, AgentStart } from '../adapter';

/** It listens within a second as a rule, but a new version first migrates its databases. */
const startMs = 30_000;
/** It does not say when it listens. A refused connection costs next to nothing, and the person is waiting. */
const retryMs = 20;
/** A server that keeps dying is not worth hiding. */
const mostStarts = 4;
const lastWordsLength = 600;

/** One terminal's own `codex app-server`, on a private socket. */
export class AppServer {
  private readonly socket = newSocketPath();
  private child: ChildProcess | undefined;
  private startsLeft = mostStarts;
  private lastWords = '';

  constructor(
    private readonly start: AgentStart,
    private readonly options: string[],
    private readonly host: AgentHost,
  ) {}

  /** Starts the server if it is not running, and connects to it. */
  async connect(): Promise<net.Socket> {
    const child = this.child ?? this.spawn();
    for (const end = Date.now() + startMs; this.child === child && Date.now() < end; await sleep(retryMs)) {
      const stream = net.connect(this.socket);
      try {
        await once(stream, 'connect');
        return stream;
      } catch {
        // Not listening yet.
      }
    }
    throw new DevamError('launch-failed', `Codex's app-server did not start. ${this.lastWords}`.trim());
  }

  close(): void {
    this.startsLeft = 0;
    this.child?.kill();
    removeSocket(this.socket);
  }

  private spawn(): ChildProcess {
    if (this.startsLeft-- <= 0) {
      throw new DevamError('launch-failed', `Codex's app-server keeps stopping. ${this.lastWords}`.trim());
    }
    removeSocket(this.socket);
    this.lastWords = '';
    const { command, directory, environment } = this.start;
    const args = [...this.options, '--listen', `unix://${this.socket}`];
    const child = spawn(command.file, args, {
      cwd: directory,
      env: environment,
      stdio: ['ignore', 'ignore', 'pipe'],
      detached: true,
    });
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.lastWords =
        stripVTControlCharacters(text).trim().split('\n').at(-1)?.slice(0, lastWordsLength) ?? '';
    });
    const gone = () => {
      if (this.child === child) this.child = undefined;
    };
    child.once('exit', gone).on('error', (error) => {
      this.lastWords = messageOf(error);
      gone();
    });
    if (child.pid) this.host.adopt(child.pid);
    return (this.child = child);
  }
}
