import { SerializeAddon } from '@xterm/addon-serialize';
import { Unicode11Addon } from '@xterm/addon-unicode11';
import { Terminal, type IBufferLine, type IFunctionIdentifier } from '@xterm/headless';
import type { ScreenView } from '../../agents/adapter';
import type { TerminalSize } from '../../contract/terminal';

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
      // Most looks need only `lines`, and this reads every cell.
      get solidLines() {
        return rows.map((line) => (line ? withoutDim(line) : ''));
      },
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

/** The cursor's visibility, mouse encodings, the wheel in the alternate screen, and reports of a change of theme. */
const privateModes = [25, 1005, 1006, 1007, 1015, 1016, 2031];
/** The depth at which kitty itself begins to forget. */
const deepestStack = 8;

/**
 * Follows the modes that the serialize addon leaves out. The result gives the output that sets them again,
 * to go before and after the screen's contents.
 */
function trackModes(terminal: Terminal): () => { before: string; after: string } {
  const settings = new Map<string | number, string>();
  /** Kitty keyboard flags, which tell Shift+Enter from Enter. Each screen has a stack of its own. */
  let stacks = { normal: [0], alternate: [0] };
  const stack = () => stacks[terminal.buffer.active.type];

  const on = (id: IFunctionIdentifier, note: (values: number[]) => unknown) =>
    terminal.parser.registerCsiHandler(id, (values) => {
      note(values.flat());
      return false;
    });

  for (const final of ['h', 'l']) {
    on({ prefix: '?', final }, (modes) => {
      for (const mode of modes) if (privateModes.includes(mode)) settings.set(mode, `\x1b[?${mode}${final}`);
    });
  }
  on({ intermediates: ' ', final: 'q' }, ([shape = 0]) => settings.set('cursor', `\x1b[${shape} q`));
  on({ prefix: '>', final: 'm' }, (values) => settings.set('other keys', `\x1b[>${values.join(';')}m`));
  on({ prefix: '>', final: 'u' }, ([flags = 0]) => {
    if (stack().push(flags) > deepestStack) stack().splice(1, 1);
  });
  on({ prefix: '<', final: 'u' }, ([count]) => {
    stack().splice(-(count || 1));
    if (stack().length === 0) stack().push(0);
  });
  on({ prefix: '=', final: 'u' }, ([flags = 0, how]) => {
    const current = stack().pop() ?? 0;
    stack().push(how === 2 ? current | flags : how === 3 ? current & ~flags : flags);
  });
  terminal.onTitleChange((title) => settings.set('title', `\x1b]0;${title}\x07`));
  terminal.parser.registerEscHandler({ final: 'c' }, () => {
    settings.clear();
    stacks = { normal: [0], alternate: [0] };
    return false;
  });

  const keyboard = ([base, ...pushed]: number[]) =>
    (base ? `\x1b[=${base}u` : '') + pushed.map((flags) => `\x1b[>${flags}u`).join('');
  return () => ({
    before: keyboard(stacks.normal),
    // A reset does not bring back xterm's cursor, which a terminal that fell behind may have seen hidden.
    after:
      ['\x1b[?25h', ...settings.values()].join('') +
      (stack() === stacks.alternate ? keyboard(stacks.alternate) : ''),
  });
}
