import type { IPty } from 'node-pty';
import fs from 'node:fs';
import type { WebSocket } from 'ws';
import type { AgentTerminal, Command } from '../../agents/adapter';
import type { TerminalSize } from '../../contract/terminal';
import type { Environment } from '../../model/agent';
import type { Log } from '../../platform/log';
import { PtyWriter, spawnPty, type NodePty } from './pty';
import { Screen } from './screen';
import { Viewer } from './viewer';

/** The agent's pty, its screen, and the terminals attached to it. */
export class SessionTerminal implements AgentTerminal {
  /** Until a terminal attaches, wide enough that an agent's dialogs do not wrap. */
  size: TerminalSize = { columns: 120, rows: 36 };
  /** The size of the terminal that the person last used. */
  private viewerSize = this.size;
  private minimumSize: TerminalSize | undefined;
  private running: { pty: IPty; writer: PtyWriter; hungUp?: true } | undefined;
  private pidListener: ((pid: number) => void) | undefined;
  /** The one last used comes last, and decides the size. */
  private readonly viewers = new Set<Viewer>();
  private readonly outputListeners: (() => void)[] = [];
  private readonly inputListeners: ((data: string) => void)[] = [];
  private holds = 0;
  private heldInput = '';
  private readonly screen = new Screen(this.size, (answer) => {
    if (!this.activeViewer) this.write(answer);
  });

  constructor(
    private readonly nodePty: NodePty,
    private readonly log: Log,
  ) {}

  get isAttached(): boolean {
    return this.viewers.size > 0;
  }

  get isWriting(): boolean {
    return this.running?.writer.isWriting ?? false;
  }

  /** `exited` gives the exit code, after the last output. A death by signal is 128 plus its number, as in a shell. */
  spawn(command: Command, cwd: string, env: Environment): { pid: number; exited: Promise<number> } {
    const { columns: cols, rows } = this.size;
    const pty = spawnPty(this.nodePty, command, { cwd, env, cols, rows }, this.log);
    const writer = new PtyWriter(pty);
    this.running = { pty, writer };
    const release = holdOpen(pty);
    let { pid } = pty;
    pty.onData((data) => {
      if (pid === 0 && (pid = pty.pid) !== 0) this.pidListener?.(pid);
      this.show(data);
    });
    const exited = new Promise<number>((resolve) => {
      pty.onExit(({ exitCode, signal }) => {
        this.hangUp();
        this.running = undefined;
        writer.close();
        release();
        resolve(signal ? 128 + signal : exitCode);
      });
    });
    this.input('');
    return { pid: pty.pid, exited };
  }

  /** On Windows `spawn` gives the pid 0, as the process is made a moment later. Its console's first output follows at once. */
  onLatePid(listener: (pid: number) => void): void {
    this.pidListener = listener;
  }

  /** On Windows a console outlives its program, and so does whatever else is attached to it, until it is closed. */
  hangUp(): void {
    if (process.platform !== 'win32' || !this.running || this.running.hungUp) return;
    this.running.hungUp = true;
    this.running.pty.kill();
  }

  attach(socket: WebSocket): void {
    const viewer: Viewer = new Viewer(socket, {
      replay: () => this.screen.replay(),
      use: (size) => {
        this.viewers.delete(viewer);
        this.viewers.add(viewer);
        this.viewerSize = size;
        this.resize();
      },
      type: (keys) => this.input(keys),
      // Never held back, as the agent may be waiting for it.
      report: (data) => {
        if (viewer === this.activeViewer) this.write(data);
      },
    });
    this.viewers.add(viewer);
    socket.once('close', () => this.viewers.delete(viewer));
  }

  async endViewers(): Promise<void> {
    await Promise.all([...this.viewers].map((viewer) => viewer.end()));
  }

  write(data: string): void {
    this.running?.writer.write(data);
  }

  async alone<T>(action: () => Promise<T>): Promise<T> {
    this.holds++;
    try {
      return await action();
    } finally {
      this.holds--;
      this.input('');
    }
  }

  enlarged<T>(size: TerminalSize, action: () => Promise<T>): Promise<T> {
    return this.alone(async () => {
      this.minimumSize = size;
      this.resize();
      try {
        return await action();
      } finally {
        this.minimumSize = undefined;
        this.resize();
      }
    });
  }

  view() {
    return this.screen.view();
  }

  onOutput(listener: () => void): void {
    this.outputListeners.push(listener);
  }

  onInput(listener: (data: string) => void): void {
    this.inputListeners.push(listener);
  }

  /** A query must get one answer: from the real terminal last used, and with none, from the screen. */
  private get activeViewer(): Viewer | undefined {
    return [...this.viewers].findLast((viewer) => viewer.isLive);
  }

  show(data: string): void {
    for (const viewer of this.viewers) viewer.show(data);
    this.screen.write(data);
    for (const listener of this.outputListeners) listener();
  }

  private input(data: string): void {
    this.heldInput += data;
    if (this.holds > 0 || !this.running || !this.heldInput) return;
    const keys = this.heldInput;
    this.heldInput = '';
    this.write(keys);
    for (const listener of this.inputListeners) listener(keys);
  }

  private resize(): void {
    const { viewerSize, minimumSize = viewerSize } = this;
    const size = {
      columns: Math.max(viewerSize.columns, minimumSize.columns),
      rows: Math.max(viewerSize.rows, minimumSize.rows),
    };
    if (size.columns === this.size.columns && size.rows === this.size.rows) return;
    this.size = size;
    this.screen.resize(size);
    try {
      this.running?.pty.resize(size.columns, size.rows);
    } catch {
      // The pty has just closed, and its exit is about to be reported.
    }
  }
}

/** Unless someone else has the agent's end of the pty open, what it printed last is lost when it exits. */
function holdOpen(pty: IPty): () => void {
  if (!('ptsName' in pty) || typeof pty.ptsName !== 'string') return () => undefined;
  const descriptor = fs.openSync(pty.ptsName, fs.constants.O_RDWR | fs.constants.O_NOCTTY);
  return () => fs.closeSync(descriptor);
}
