import { StringDecoder } from 'node:string_decoder';
import type { WebSocket } from 'ws';
import { sessionEndedCode, TerminalSize } from '../../contract/terminal';

/** Past this much unsent output a terminal is skipped, and later given the screen afresh. The agent is never paused. */
const backlogBytes = 1024 * 1024;
/** Each frame costs memory of its own, however little it carries. */
const backlogFrames = 2000;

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
  private unsent = 0;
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
      if (this.state === 'new') this.catchUp();
      seat.type(input);
    });
  }

  /** It sees the output, and so answers the agent's queries itself. */
  get isLive(): boolean {
    return this.state === 'live';
  }

  show(output: Buffer): void {
    if (this.state !== 'live') return;
    if (this.socket.bufferedAmount > backlogBytes || this.unsent > backlogFrames) this.state = 'stalled';
    else this.send(output);
  }

  /** Resolves once the terminal has all the output. */
  end(): Promise<void> {
    if (this.state !== 'live') this.catchUp();
    this.socket.close(sessionEndedCode);
    return new Promise((resolve) => this.socket.once('close', () => resolve()));
  }

  private catchUp(): void {
    this.state = 'live';
    this.send(Buffer.from(this.seat.replay()));
  }

  private send(output: Buffer): void {
    this.unsent++;
    this.socket.send(output, (error) => {
      if (--this.unsent === 0 && this.state === 'stalled' && !error) this.catchUp();
    });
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
