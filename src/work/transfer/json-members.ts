import fs from 'node:fs';
import { encodingOf } from '../../model/decode-text';

/** A member of a JSON object. An array comes as `[]`, followed by each of its items. */
export interface Member {
  name: string;
  value: unknown;
  item: boolean;
  /** The characters that the value took, without indentation. */
  length: number;
}

/** Under V8's longest string, so that a larger value is refused by name. */
const longestValue = 400 * 1024 * 1024;

/** Reads a file that holds one JSON object, of any size. Throws `SyntaxError` or `RangeError` with the cause. */
export async function* jsonMembers(file: string): AsyncGenerator<Member> {
  const chunks = decoded(file);
  try {
    yield* membersOf(new Scanner(chunks));
  } finally {
    await chunks.return();
  }
}

async function* membersOf(text: Scanner): AsyncGenerator<Member> {
  await text.take('{');
  for (let more = !(await text.skip('}')); more; more = (await text.take(',}')) === ',') {
    const { value: name } = await text.value();
    if (typeof name !== 'string') throw new SyntaxError('a member has no name');
    await text.take(':');
    if (!(await text.skip('['))) {
      yield { name, item: false, ...(await text.value()) };
      continue;
    }
    yield { name, item: false, value: [], length: 0 };
    for (let items = !(await text.skip(']')); items; items = (await text.take(',]')) === ',')
      yield { name, item: true, ...(await text.value()) };
  }
  if ((await text.peek()) !== undefined) throw new SyntaxError('more text follows its end');
}

async function* decoded(file: string): AsyncGenerator<string, void> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  const decode = (bytes?: Buffer) => {
    try {
      return decoder?.decode(bytes, { stream: bytes !== undefined }) ?? '';
    } catch (cause) {
      throw new SyntaxError('it is not valid UTF-8 or UTF-16', { cause });
    }
  };
  for await (const bytes of fs.createReadStream(file, {
    highWaterMark: 256 * 1024,
  }) as AsyncIterable<Buffer>) {
    decoder ??= new TextDecoder(encodingOf(bytes), { fatal: true });
    yield decode(bytes);
  }
  yield decode();
}

/** Finds where each value ends, and leaves the reading of it to `JSON.parse`. */
class Scanner {
  private chunk = '';
  private at = 0;

  constructor(private readonly chunks: AsyncIterator<string, void>) {}

  /** The next character that is not white space. */
  async peek(): Promise<string | undefined> {
    do {
      if (this.seek(/[^ \t\r\n]/g)) return this.chunk[this.at];
    } while (await this.refill());
    return undefined;
  }

  async skip(character: string): Promise<boolean> {
    const found = (await this.peek()) === character;
    if (found) this.at++;
    return found;
  }

  async take(anyOf: string): Promise<string> {
    const next = await this.peek();
    if (next === undefined) throw new SyntaxError('it ends too early');
    if (!anyOf.includes(next)) throw new SyntaxError('it is not one well-formed JSON object');
    this.at++;
    return next;
  }

  async value(): Promise<{ value: unknown; length: number }> {
    await this.peek();
    const place = { depth: 0, quoted: false, indentation: 0 };
    let text = '';
    for (let start = this.at; ; start = 0) {
      const ended = this.pass(place);
      text += this.chunk.slice(start, this.at);
      if (text.length > longestValue) throw new RangeError('one of its values is larger than 400 MB');
      if (ended) break;
      if (!(await this.refill())) throw new SyntaxError('it ends too early');
    }
    try {
      return { value: JSON.parse(text), length: text.length - place.indentation };
    } catch (cause) {
      // The parser's own message would quote the text.
      throw new SyntaxError('it is not one well-formed JSON object', { cause });
    }
  }

  /** Moves to the mark after the value, and says whether that is in this chunk. */
  private pass(place: { depth: number; quoted: boolean; indentation: number }): boolean {
    for (; this.seek(place.quoted ? /["\\]/g : /["{}[\],:\s]/g); this.at++) {
      const mark = this.chunk.charAt(this.at);
      if (mark === '\\') this.at++;
      else if (mark === '"') place.quoted = !place.quoted;
      else if (mark === '{' || mark === '[') place.depth++;
      else if (place.depth === 0) return true;
      else if (mark === '}' || mark === ']') place.depth--;
      else if (mark !== ',' && mark !== ':') place.indentation++;
    }
    return false;
  }

  private seek(pattern: RegExp): boolean {
    pattern.lastIndex = this.at;
    const found = pattern.test(this.chunk);
    this.at = found ? pattern.lastIndex - 1 : Math.max(this.at, this.chunk.length);
    return found;
  }

  /** An escape at the end of a chunk has already passed over the first character of the next. */
  private async refill(): Promise<boolean> {
    const next = await this.chunks.next();
    if (next.done) return false;
    this.at -= this.chunk.length;
    this.chunk = next.value;
    return true;
  }
}
