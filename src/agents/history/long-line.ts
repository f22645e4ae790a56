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

  /** Nothing, when even what is left is too long. */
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
