import { StringDecoder } from 'node:string_decoder';
import type { WebSocket } from 'ws';
import { sessionEndedCode, TerminalSize } from '../../contract/terminal';

/** Past this much unsent output a terminal is skipped, and later given the screen afresh. The agent is never paused. */
const backlogLength = 512 * 1024;
/** Output is gathered for this long after each frame, since a frame costs its reader the same however little it carries. */
const frameMs = 8;

/** WebSocket's close code for a frame that makes no sense. */
const badFrameCode = 1007;

/** What a terminal says by itself: answers to queries, and that it has lost the focus. */
const reports = /^(?:\x1b\[(?:[?>]?[\d;]*(?:[Rcnt]|\$y)|\?\d*u|O)|\x1b[\]P][^\x07\x1b]*(?:\x07|\x1b\\))+$/;

interface ViewerHost {
  replay(): string;
  /** The person is at this terminal. */
  use(size: TerminalSize): void;
  type(keys: string): void;
  report(data: string): void;
}

/** One attached terminal. */
export class Viewer {
  private state: 'new' | 'live' | 'stalled' = 'new';
  private gathered = '';
  /** A frame is on its way, or was sent a moment ago. */
  private sending: { pause?: NodeJS.Timeout } | undefined;
  private size: TerminalSize | undefined;

  constructor(
    private readonly socket: WebSocket,
    private readonly seat: ViewerHost,
  ) {
    const decoder = new StringDecoder();
    socket.on('message', (data: Buffer, isBinary) => {
      const size = (this.size = isBinary ? this.size : sizeIn(data));
      if (!size) {
        socket.close(badFrameCode, 'Send a size first: {"columns": 80, "rows": 24}.');
        return;
      }
      const input = isBinary ? decoder.write(data) : '';
      if (reports.test(input)) {
        seat.report(input);
        return;
      }
      seat.use(size);
      if (this.state === 'new') this.sendNext();
      else this.hurry();
      seat.type(input);
    });
  }

  /** It sees the output, and so answers the agent's queries itself. */
  get isLive(): boolean {
    return this.state === 'live';
  }

  show(output: string): void {
    if (this.state !== 'live') return;
    this.gathered += output;
    if (!this.sending) this.sendNext();
    else if (this.gathered.length > backlogLength) [this.state, this.gathered] = ['stalled', ''];
  }

  /** Resolves once the terminal has all the output. */
  end(): Promise<void> {
    this.socket.send(Buffer.from(this.takeOutput()), () => undefined);
    this.socket.close(sessionEndedCode);
    return new Promise((resolve) => this.socket.once('close', () => resolve()));
  }

  /** The echo of a key does not wait for a pause to end. */
  private hurry(): void {
    if (!this.sending?.pause) return;
    clearTimeout(this.sending.pause);
    this.sendNext();
  }

  private sendNext(): void {
    const output = this.takeOutput();
    const sending: typeof this.sending = (this.sending = output ? {} : undefined);
    if (!sending) return;
    this.socket.send(Buffer.from(output), (error) => {
      if (!error) sending.pause = setTimeout(() => this.sendNext(), frameMs);
    });
  }

  private takeOutput(): string {
    const output = this.isLive ? this.gathered : this.seat.replay();
    [this.state, this.gathered] = ['live', ''];
    return output;
  }
}

function sizeIn(frame: Buffer): TerminalSize | undefined {
  try {
    return TerminalSize.parse(JSON.parse(frame.toString()));
  } catch {
    // The caller closes the connection and says what it expected.
    return undefined;
  }
}
