import { SerializeAddon } from '@xterm/addon-serialize';
import { Unicode11Addon } from '@xterm/addon-unicode11';
import { Terminal, type IBufferLine } from '@xterm/headless';
import type { ScreenView } from '../../agents/adapter';
import type { TerminalSize } from '../../contract/terminal';
import { trackModes } from './modes';

/** What a terminal that attaches can scroll back to. Each line costs the keeper about 1.5 KB. */
const scrollback = 2000;

/** An escape sequence that the next chunk of output will finish. */
const unfinished = /\x1b(?:\[[0-?]*[ -/]*|[\]P_][^\x07\x1b]*\x1b?|[ -/]*)$/;
/** Enough for a link or a title. */
const longestUnfinished = 512;

/** xterm gathers a title or a link until it ends, at some thirty bytes for each character. One this long is dropped. */
const longestString = 64 * 1024;
/** The states of xterm's parser in which it gathers: OSC_STRING and DCS_PASSTHROUGH. */
const stringStates = [8, 13];
const stringEnd = /[\x07\x18\x1a\x1b\x9c]/;
const cancel = '\x18';

/** The parts of xterm that its public interface leaves out. */
interface Core {
  writeSync(data: string): void;
  _inputHandler: { _parser: { currentState: number } };
  buffer: { scrollTop: number; scrollBottom: number };
}

/** What a real terminal would show now, kept so that it can be replayed. */
export class Screen {
  private readonly terminal: Terminal;
  private readonly core: Core;
  private readonly serializer = new SerializeAddon();
  private readonly modes: ReturnType<typeof trackModes>;
  private tail = '';
  /** How much of a title, or of another string that has yet to end, has been gathered. */
  private gathered = 0;

  /** `onAnswer` gets what a terminal says to queries, such as where its cursor is. */
  constructor({ columns, rows }: TerminalSize, onAnswer: (data: string) => void) {
    this.terminal = new Terminal({
      cols: columns,
      rows,
      scrollback,
      allowProposedApi: true,
      logLevel: 'off',
    });
    this.core = (this.terminal as unknown as { _core: Core })._core;
    this.terminal.loadAddon(this.serializer);
    // The widths that VS Code's terminal uses. With xterm's own, a replay would misplace whatever follows an emoji.
    this.terminal.loadAddon(new Unicode11Addon());
    this.terminal.unicode.activeVersion = '11';
    this.terminal.onData(onAnswer);
    this.modes = trackModes(this.terminal);
  }

  /** Parses at once, so that no backlog can grow and a replay is never behind the live output. */
  write(data: string): void {
    if (this.gathered > longestString) {
      const end = data.search(stringEnd);
      if (end < 0) return;
      data = cancel + data.slice(end);
    }
    this.core.writeSync(data);
    const gathering = stringStates.includes(this.core._inputHandler._parser.currentState);
    const escape = data.lastIndexOf('\x1b');
    this.gathered = !gathering ? 0 : escape < 0 ? this.gathered + data.length : data.length - escape;
    this.tail = (this.tail + data.slice(-longestUnfinished)).slice(-longestUnfinished);
  }

  resize({ columns, rows }: TerminalSize): void {
    this.terminal.resize(columns, rows);
  }

  /** Output that brings any terminal to this state, starting with a reset. */
  replay(): string {
    const cutShort = unfinished.exec(this.tail)?.[0] ?? '';
    const { before, after } = this.modes();
    return `\x1bc${before}${this.serializer.serialize()}${this.scrollRegion()}${after}${cutShort}`;
  }

  view(): ScreenView {
    const buffer = this.terminal.buffer.active;
    const rows = Array.from({ length: this.terminal.rows }, (_, row) => buffer.getLine(buffer.baseY + row));
    return {
      lines: rows.map((line) => line?.translateToString(true) ?? ''),
      solidLines: rows.map((line) => (line ? withoutDim(line) : '')),
      cursor: { row: buffer.cursorY, column: buffer.cursorX },
      bracketedPaste: this.terminal.modes.bracketedPasteMode,
    };
  }

  /** Setting a region moves the cursor, so it is put back. */
  private scrollRegion(): string {
    const { scrollTop, scrollBottom } = this.core.buffer;
    if (scrollTop === 0 && scrollBottom === this.terminal.rows - 1) return '';
    const { cursorX, cursorY } = this.terminal.buffer.active;
    const row = cursorY - (this.terminal.modes.originMode ? scrollTop : 0);
    return `\x1b[${scrollTop + 1};${scrollBottom + 1}r\x1b[${row + 1};${cursorX + 1}H`;
  }
}

function withoutDim(line: IBufferLine): string {
  let text = '';
  for (let column = 0; column < line.length; column++) {
    const cell = line.getCell(column);
    if (cell?.getWidth()) text += cell.isDim() ? ' ' : cell.getChars() || ' ';
  }
  return text.trimEnd();
}
