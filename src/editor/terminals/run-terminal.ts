import { setTimeout as sleep } from 'node:timers/promises';
import {
  commands,
  EventEmitter,
  ThemeIcon,
  window,
  type ExtensionTerminalOptions,
  type Terminal,
  type TerminalDimensions,
} from 'vscode';
import type { RunSummary, TaskSummary } from '../../contract/summaries';
import { attachTerminal, OutputPace, type Attachment, type TerminalSize } from '../../contract/terminal';
import { hasCode, textOf } from '../../model/errors';
import { dotted, visible } from '../../model/text';
import type { OwnerConnection } from '../connection/owner-connection';
import { coalesced } from '../ui/coalesced';
import { inertLine, t, tookOver } from '../ui/labels';
import type { ErrorReporter } from '../ui/notifications';
import { action, perform, replacementOf } from '../ui/subject';

export interface RunAddress {
  task: number;
  run: number;
}

interface Options {
  devam: OwnerConnection;
  errors: ErrorReporter;
  onAttention: () => void;
  onUsed: () => void;
  /** Its conversation now belongs to another task or run. */
  onMoved: () => void;
  /** Asks for the terminal to be closed. */
  onDone: () => void;
}

type State =
  | { kind: 'unopened' | 'detached' | 'closed' }
  | { kind: 'attached'; launch: string; attachment: Attachment }
  /** The agent has ended, and the owner has yet to say why. */
  | { kind: 'ending'; launch: string }
  | { kind: 'ended' };

/** One run's terminal. It follows the run from keeper to keeper, and closing it only detaches. */
export class RunTerminal {
  /** For `window.createTerminal` or a terminal profile. */
  readonly options: ExtensionTerminalOptions & { hideFromUser: true };
  /** False for the shell, where the person's tools may type as they do in any terminal. */
  readonly hostsAgent: boolean;
  /** The editor does not say whether a terminal is in sight, so this follows the person's keys and clicks. */
  attended = false;
  /** Whether it has the keyboard. Known only while an agent has the terminal report that. */
  focused: boolean | undefined;

  private readonly output = new EventEmitter<string>();
  private readonly renames = new EventEmitter<string>();
  private readonly pace = new OutputPace();
  private state: State = { kind: 'unopened' };
  private size: TerminalSize = { columns: 80, rows: 24 };
  private name: string;

  constructor(
    public address: RunAddress,
    task: TaskSummary,
    private readonly host: Options,
  ) {
    this.name = this.nameIn(task);
    this.hostsAgent = this.runIn(task)?.agent !== 'shell';
    const pty = {
      onDidWrite: this.output.event,
      onDidChangeName: this.renames.event,
      open: (dimensions: TerminalDimensions | undefined) => {
        this.state = { kind: 'detached' };
        if (dimensions) this.resize(dimensions);
        this.catchUp();
      },
      close: () => this.setState({ kind: 'closed' }),
      setDimensions: (dimensions: TerminalDimensions) => this.resize(dimensions),
      handleInput: (data: string) => this.handleInput(data),
    };
    // Extensions that activate an environment in each new terminal skip those with `hideFromUser`. It is still shown.
    this.options = {
      name: this.name,
      pty,
      iconPath: new ThemeIcon(this.hostsAgent ? 'sparkle' : 'terminal'),
      isTransient: true,
      hideFromUser: true,
    };
  }

  /** Absent until the editor has made it, and once it is closed. */
  get terminal(): Terminal | undefined {
    return window.terminals.find((terminal) => this.is(terminal));
  }

  is(terminal: Terminal | undefined): boolean {
    const made = terminal?.creationOptions;
    return made !== undefined && 'pty' in made && made.pty === this.options.pty;
  }

  catchUp(): void {
    this.host.errors.quietly(this.follow());
  }

  attend(attended: boolean): void {
    if (attended === this.attended) return;
    this.attended = attended;
    this.host.onAttention();
  }

  sendSize(): void {
    if (this.state.kind === 'attached') this.state.attachment.resize(this.size);
  }

  private readonly follow = coalesced(async () => {
    if (this.state.kind === 'unopened' || this.state.kind === 'closed') return;
    try {
      await this.followMove();
      const task = await this.host.devam.call('task.summary', { task: this.address.task });
      const run = this.runIn(task);
      if (this.name !== this.nameIn(task)) this.renames.fire((this.name = this.nameIn(task)));
      const replacement = run && replacementOf(run, task);
      // The terminal of a replaced run stays to be read until the next hand-off or retry, so that they do not pile up.
      const isStale = replacement && replacement.follows?.run !== run.number;
      if (run?.launch) await this.attach(run.launch);
      else if (run && task.status === 'open' && !isStale) this.end(run.detail, replacement);
      else this.host.onDone();
    } catch (error) {
      if (hasCode(error, 'not-found')) this.host.onDone();
      else if (this.state.kind === 'detached') this.end(t(textOf(error)));
      else throw error;
    }
  });

  /** A split, a move or a merge takes the live agent to another run, and its terminal goes along. */
  private async followMove(): Promise<void> {
    if (this.state.kind !== 'attached') return;
    const { launch } = this.state;
    for (const task of (await this.host.devam.call('overview', {})).live) {
      const run = task.runs.find((each) => each.launch === launch);
      if (!run || (task.number === this.address.task && run.number === this.address.run)) continue;
      this.address = { task: task.number, run: run.number };
      this.host.onMoved();
    }
  }

  private async attach(launch: string): Promise<void> {
    if ('launch' in this.state && this.state.launch === launch) return;
    const keeper = await this.host.devam.call('run.terminal', this.address);
    if (!keeper) return;
    this.setState({ kind: 'detached' });
    // The screen is cleared only when new output arrives, since the keeper may be gone by now.
    let clear = reset;
    const attachment = await attachTerminal(keeper.address, this.size, (data) => {
      this.output.fire(clear + data);
      clear = '';
      return this.pace.after(data.length, () => this.nextFrame());
    }).catch((error: unknown) => {
      // A keeper that does not answer is ending, and the owner will say why.
      if (hasCode(error, 'unreachable')) return undefined;
      throw error;
    });
    if (!attachment) return;
    if (this.state.kind === 'closed') {
      attachment.detach();
      return;
    }

    const attached: State = { kind: 'attached', launch: keeper.launch, attachment };
    this.setState(attached);
    this.sendSize();
    void attachment.closed.then((how) => {
      if (this.state !== attached) return;
      this.setState(how === 'ended' ? { kind: 'ending', launch: keeper.launch } : { kind: 'detached' });
      this.catchUp();
    });
  }

  /**
   * The window takes terminal output and the tree's updates from one queue, and never says how long that is. The answer to
   * a command shows that it has come through everything before.
   */
  private async nextFrame(): Promise<void> {
    await commands.executeCommand('noop');
    await sleep(this.is(window.activeTerminal) ? frameMs.inFront : frameMs.behind);
  }

  /** The agent's last words stay on the screen. While still attached, more of them may be on their way. */
  private end(detail: string | undefined, replacement?: RunSummary): void {
    if (this.state.kind !== 'detached' && this.state.kind !== 'ending') return;
    // After its first line, `detail` quotes the screen.
    const said = this.state.kind === 'ending' ? detail?.split('\n')[0] : detail;
    this.setState({ kind: 'ended' });
    const ended = replacement ? tookOver(replacement) : t`The agent has ended.`;
    this.output.fire(banner(said ?? ended, t`Enter continues. Escape closes.`));
  }

  private setState(state: State): void {
    if (state.kind !== 'attached') this.focused = undefined;
    if (this.state.kind === 'attached') this.state.attachment.detach();
    if (this.state.kind !== 'closed') this.state = state;
  }

  private resize({ columns, rows }: TerminalDimensions): void {
    this.size = { columns, rows };
    this.sendSize();
  }

  private handleInput(data: string): void {
    if (this.hostsAgent && isSentLine(data)) return this.host.errors.quietly(this.askToSend(data));
    // In a shell, programs that ask for these reports come and go, so the last one may be out of date.
    const reportsFocus = this.hostsAgent && this.state.kind === 'attached';
    if (reportsFocus && (data === focusIn || data === focusOut)) this.focused = data === focusIn;
    // Any other escape sequence may be the terminal's own answer to a query.
    if (data === focusOut) this.attend(false);
    else if (data === focusIn || !data.startsWith('\x1b')) {
      this.attend(true);
      this.host.onUsed();
    }

    this.pace.typed();
    if (this.state.kind === 'attached') this.state.attachment.write(data);
    else if (this.state.kind !== 'ended') return;
    else if (data === '\r') void perform(action('', 'devam.resume', this.address));
    else if (closeKeys.includes(data)) this.host.onDone();
  }

  /** Another extension sent a whole line. Its Enter could send a prompt or approve a command, so the person decides. */
  private async askToSend(line: string): Promise<void> {
    const question = t`Something tried to type “${inertLine(line)}” and Enter into ${this.name}.`;
    const send = await window.showWarningMessage(question, t`Type It`);
    if (send && this.state.kind === 'attached') this.state.attachment.write(line);
  }

  private runIn(task: TaskSummary): RunSummary | undefined {
    return task.runs.find(({ number }) => number === this.address.run);
  }

  private nameIn(task: TaskSummary): string {
    // The agent comes before the title, since a narrow tab must tell a review from its author.
    return dotted(
      `#${task.number} ${inertLine(this.runIn(task)?.agentName ?? '')}`,
      inertLine(task.title, 30),
    );
  }
}

/** The least time between two draws that nobody's key asked for. */
const frameMs = { inFront: 50, behind: 250 };

const reset = '\x1bc';

/** What a terminal sends to a program that asked to hear of its focus. */
const focusIn = '\x1b[I';
const focusOut = '\x1b[O';

/** Escape, Ctrl-C and Ctrl-D. */
const closeKeys = ['\x1b', '\x03', '\x04'];

/** Turns off what a TUI that died may have left on: mouse reports, and the keyboard protocols. */
const plainInput = '\x1b[?1000;1002;1003;1006l\x1b[<99u\x1b[>4;0m';

/** Devam's own words, under what the agent left on the screen. */
function banner(text: string, hint: string): string {
  const lines = visible(text).replaceAll('\n', '\r\n');
  return `${plainInput}\x1b[0m\r\n\x1b[J\r\n\x1b[7m Devam \x1b[0m ${lines}\r\n\x1b[2m${hint}\x1b[0m\r\n`;
}

/** A whole line with its Enter, as `Terminal.sendText` delivers it. Keys come one by one, and pastes in brackets. */
export function isSentLine(data: string): boolean {
  return data.length > 1 && data.endsWith('\r') && !data.includes('\x1b');
}
