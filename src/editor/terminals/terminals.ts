import {
  commands,
  Disposable,
  EventEmitter,
  TerminalExitReason,
  TerminalProfile,
  TextEditorSelectionChangeKind,
  window,
  workspace,
  type Terminal,
} from 'vscode';
import type { TaskSummary } from '../../contract/summaries';
import type { OwnerConnection } from '../connection/owner-connection';
import type { ErrorReporter } from '../ui/notifications';
import type { WindowState } from '../ui/window-state';
import { RunTerminal, type RunAddress } from './run-terminal';

/** The runs that have a terminal in this window. */
export class Terminals {
  private readonly open = new Set<RunTerminal>();
  private readonly attention = new EventEmitter<void>();
  private readonly uses = new EventEmitter<void>();
  private readonly switches = new EventEmitter<void>();
  private readonly listening: Disposable;
  private front: Terminal | undefined;

  /** Fires when `watched` may have changed. */
  readonly onAttention = this.attention.event;
  /** Fires when the person turns to one of these terminals, or types in one. */
  readonly onUsed = this.uses.event;
  /** Fires when the person brings another terminal to the front. */
  readonly onSwitched = this.switches.event;

  constructor(
    private readonly devam: OwnerConnection,
    private readonly windowState: WindowState,
    private readonly errors: ErrorReporter,
  ) {
    this.listening = Disposable.from(
      devam.onEvent((event) => {
        if (event.type !== 'changed') return;
        for (const each of this.open) if (event.tasks?.includes(each.address.task) ?? true) each.catchUp();
      }),
      window.onDidChangeActiveTerminal((terminal) => {
        // When a terminal closes, the next becomes active without the person having turned to it.
        const switched =
          this.front !== undefined && window.terminals.includes(this.front) && !this.front.exitStatus;
        if (switched && terminal !== this.front) this.switches.fire();
        this.frontChanged(terminal);
      }),
      window.onDidChangeTextEditorSelection(({ kind }) => {
        const { Keyboard, Mouse } = TextEditorSelectionChangeKind;
        if (kind === Keyboard || kind === Mouse) this.active?.attend(false);
      }),
      window.onDidChangeWindowState(({ focused }) => {
        // Another window may have sized the agent's screen for itself meanwhile.
        if (focused) this.active?.sendSize();
      }),
      window.onDidCloseTerminal((terminal) => {
        for (const each of this.open) if (each.is(terminal)) this.open.delete(each);
        if (terminal.exitStatus?.reason === TerminalExitReason.User) this.remember();
      }),
    );
  }

  /** The editor's active terminal, if it is one of these. */
  get active(): RunTerminal | undefined {
    return [...this.open].find((each) => each.is(this.front));
  }

  /** The run whose terminal the person has in front of them. */
  get watched(): RunAddress | undefined {
    return this.active?.attended ? this.active.address : undefined;
  }

  async show(address: RunAddress): Promise<void> {
    const shown = await this.terminalOf(address);
    shown.terminal?.show();
    shown.attend(true);
    this.uses.fire();
    // VS Code's own event may come after the agent's first question, which would then notify needlessly.
    this.frontChanged(shown.terminal);
    this.remember(shown);
  }

  /** A new run's terminal, for the editor to make and to put where the person asked for it. */
  async profile(address: RunAddress): Promise<TerminalProfile> {
    const added = this.add(address, await this.devam.call('task.summary', { task: address.task }));
    added.attend(true);
    this.uses.fire();
    this.remember(added);
    // When the profile is picked from the palette, VS Code creates a `hideFromUser` terminal but does not show it.
    const opening = window.onDidOpenTerminal((terminal) => {
      if (!added.is(terminal)) return;
      opening.dispose();
      terminal.show();
    });
    return new TerminalProfile(added.options);
  }

  /** Closes the terminals of a task, or of one run. */
  close({ task, run }: { task: number; run?: number }): void {
    for (const each of this.open) {
      if (each.address.task === task && (run ?? each.address.run) === each.address.run) this.dismiss(each);
    }
  }

  /** Brings back the terminals that were open before a reload, for the runs that are still live. */
  async restore(): Promise<void> {
    const kept = this.windowState.get('terminals');
    if (kept.length === 0 || !workspace.isTrusted) return;
    const { live } = await this.devam.call('overview', {});
    let last: RunTerminal | undefined;
    for (const address of kept) {
      const runs = live.find(({ number }) => number === address.task)?.runs;
      if (runs?.some(({ number, launch }) => number === address.run && launch))
        last = await this.terminalOf(address);
    }
    last?.terminal?.show(true);
    this.remember(last);
  }

  dispose(): void {
    this.listening.dispose();
  }

  private async terminalOf(address: RunAddress): Promise<RunTerminal> {
    const task = await this.devam.call('task.summary', { task: address.task });
    const existing = [...this.open].find(
      (each) => each.address.task === address.task && each.address.run === address.run,
    );
    if (existing) return existing;
    const added = this.add(address, task);
    window.createTerminal(added.options);
    return added;
  }

  private add(address: RunAddress, task: TaskSummary): RunTerminal {
    const created: RunTerminal = new RunTerminal(address, task, {
      devam: this.devam,
      errors: this.errors,
      onAttention: () => this.attention.fire(),
      onUsed: () => this.uses.fire(),
      onMoved: () => {
        this.remember();
        this.attention.fire();
      },
      onDone: () => this.dismiss(created),
    });
    this.open.add(created);
    return created;
  }

  private dismiss(each: RunTerminal): void {
    this.open.delete(each);
    each.terminal?.dispose();
    this.remember();
  }

  private frontChanged(terminal: Terminal | undefined): void {
    this.front = terminal;
    // The key binding for Shift+Enter depends on this.
    void commands.executeCommand('setContext', 'devam.agentTerminal', this.active?.hostsAgent ?? false);
    this.attention.fire();
  }

  private remember(front = this.active): void {
    const inOrder = [...this.open].toSorted((a, b) => Number(a === front) - Number(b === front));
    this.windowState.set(
      'terminals',
      inOrder.map(({ address }) => address),
    );
  }
}
