import { Decompress } from 'fzstd';
import fs from 'node:fs/promises';

/** Each piece is parsed without a pause. A file's beginning is mostly found in one small piece. */
const pieceBytes = { beginning: 64 * 1024, whole: 256 * 1024, compressed: 16 * 1024 };
/** How much of a line `ignores` is shown. A record's type comes within this. */
const openingBytes = 240;
/** Reusable read buffers. New ones for thousands of files would keep the garbage collector running. */
const spare: Buffer[] = [];
const mostSpare = 32;
/** A longer line has its strings cut. It leaves room for the longest message that Devam takes. */
const wholeLineBytes = 2 * 1024 * 1024;

export type Flaw = 'damaged-line' | 'unfinished-line' | 'long-line';

/** Another program's file of JSON lines, read as it grows, in bounded memory. A `.zst` file is decompressed. */
export class JsonLinesFile {
  /** How many lines could not be read whole. */
  readonly flaws: Record<Flaw, number> = { 'damaged-line': 0, 'unfinished-line': 0, 'long-line': 0 };
  /** The bytes of the file that have been read. */
  size = 0;
  /** The bytes of text that have been taken, up to a line's end. */
  private offset = 0;
  /** The bytes of the line after them. */
  private lineLength = 0;
  private line: Buffer[] | LongLine = [];

  constructor(
    private readonly file: string,
    private readonly take: (record: unknown) => void,
    private readonly ignores: (opening: string) => boolean = () => false,
  ) {}

  /**
   * Takes the records that are new, until `enough`. A last line that is only half there is tried again next time.
   * Answers whether the file could be read.
   */
  async read(enough: () => boolean = () => false, part: 'beginning' | 'whole' = 'whole'): Promise<boolean> {
    const compressed = this.file.endsWith('.zst');
    const length = pieceBytes[compressed ? 'compressed' : part];
    const consume = compressed ? this.decompressor(enough) : (piece: Buffer) => this.split(piece, enough);
    this.size = compressed ? 0 : this.offset;
    const buffer = spare.pop() ?? Buffer.allocUnsafe(pieceBytes.whole);
    let handle: fs.FileHandle | undefined;
    try {
      handle = await fs.open(this.file, 'r');
      for (let last = false; !last && !enough();) {
        const { bytesRead } = await handle.read(buffer, 0, length, this.size);
        this.size += bytesRead;
        last = bytesRead < length;
        consume(buffer.subarray(0, bytesRead), last);
      }
      if (!enough()) this.endFile();
      return true;
    } catch (error) {
      // The system's errors and the decompressor's have a code.
      if (error instanceof Error && 'code' in error) return false;
      throw error;
    } finally {
      this.line = [];
      this.lineLength = 0;
      if (spare.length < mostSpare) spare.push(buffer);
      await handle?.close();
    }
  }

  /** A compressed file can only be read from its start, so the text that was taken before is passed over. */
  private decompressor(enough: () => boolean): (piece: Buffer, last: boolean) => void {
    let toSkip = this.offset;
    const stream = new Decompress((text) => {
      this.split(Buffer.from(text.subarray(toSkip)), enough);
      toSkip = Math.max(0, toSkip - text.length);
    });
    // It keeps what it cannot decode yet, so it gets a copy.
    return (piece, last) => void stream.push(new Uint8Array(piece), last);
  }

  /** Lines end at line feeds alone: U+2028 is an ordinary character in JSON. */
  private split(piece: Buffer, enough: () => boolean): void {
    for (let start = 0; start < piece.length && !enough();) {
      const feed = piece.indexOf(0x0a, start);
      const end = feed < 0 ? piece.length : feed + 1;
      // The piece is about to be written over, so what goes on in the next one is copied.
      this.extend(feed < 0 ? Buffer.from(piece.subarray(start)) : piece.subarray(start, end));
      start = end;
      if (feed < 0) return;
      if (!this.isIgnored() && !this.takeLine())
        this.flaws[this.line instanceof LongLine ? 'long-line' : 'damaged-line'] += 1;
      this.line = [];
      this.offset += this.lineLength;
      this.lineLength = 0;
    }
  }

  private extend(part: Buffer): void {
    this.lineLength += part.length;
    if (this.line instanceof LongLine) return this.line.add(part);
    this.line.push(part);
    if (this.lineLength <= wholeLineBytes) return;
    const long = new LongLine();
    for (const earlier of this.line) long.add(earlier);
    this.line = long;
  }

  private endFile(): void {
    const whole = this.takeLine();
    this.flaws['unfinished-line'] = whole ? 0 : 1;
    if (whole) this.offset += this.lineLength;
  }

  private isIgnored(): boolean {
    return Array.isArray(this.line) && this.ignores(this.line[0]?.toString('latin1', 0, openingBytes) ?? '');
  }

  private takeLine(): boolean {
    const { line } = this;
    // Trimming also drops a byte order mark and a carriage return.
    const text = (line instanceof LongLine ? line.text() : joined(line).toString())?.trim();
    if (text === '') return true;
    const record = text && parsed(text);
    if (record === undefined) return false;
    if (line instanceof LongLine) this.flaws['long-line'] += 1;
    this.take(record);
    return true;
  }
}

const joined = (parts: Buffer[]) => (parts.length === 1 && parts[0]) || Buffer.concat(parts);

function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    // The caller counts it as a flaw.
    return undefined;
  }
}

/** Bytes kept of each string. What makes a line long is an image or a tool's output, not the words beside it. */
const stringBytes = 256 * 1024;
/** Parsing more than this at once would stall the owner. */
const lineBytes = 4 * 1024 * 1024;

const [quote, backslash, letterU] = [0x22, 0x5c, 0x75];

/** A line of JSON too long to hold, taken in pieces and kept with its strings cut short. */
export class LongLine {
  private readonly kept = Buffer.allocUnsafe(lineBytes);
  private length = 0;
  private place: 'between' | 'string' | 'cut' = 'between';
  private cutFrom = 0;
  /** Bytes still to come of an escape: -1 straight after its backslash. */
  private escape = 0;

  add(piece: Buffer): void {
    for (let at = 0; at < piece.length && this.length < lineBytes; at++) {
      const byte = piece[at] ?? 0;
      if (this.keeps(byte)) this.kept[this.length++] = byte;
    }
  }

  /** `undefined` when the line is too long even with its strings cut. */
  text(): string | undefined {
    return this.length < lineBytes ? this.kept.toString('utf8', 0, this.length) : undefined;
  }

  private keeps(byte: number): boolean {
    if (this.escape !== 0) {
      this.escape = this.escape > 0 ? this.escape - 1 : byte === letterU ? 4 : 0;
    } else if (byte === quote) {
      this.place = this.place === 'between' ? 'string' : 'between';
      this.cutFrom = this.length + stringBytes;
    } else if (this.place !== 'between') {
      const beginsCharacter = (byte & 0xc0) !== 0x80;
      if (this.length > this.cutFrom && beginsCharacter) this.place = 'cut';
      if (byte === backslash) this.escape = -1;
    }
    return this.place !== 'cut';
  }
}
