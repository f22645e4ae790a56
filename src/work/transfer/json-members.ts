import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import fs from 'node:fs';
import { Readable } from 'node:stream';
import { Assembler } from 'stream-json/assembler.js';
import { parser, type Token } from 'stream-json/parser.js';
import { hasCode } from '../../model/errors';

/** A member of a JSON object. An array comes as each of its items, and then as `[]`. */
export interface Member {
  name: string;
  value: unknown;
  item: boolean;
}

/** Reads a file of any size that holds one JSON object. Throws `SyntaxError` with the cause. */
export async function* jsonMembers(file: string): AsyncGenerator<Member> {
  const assembler = new Assembler<unknown[] | Record<string, unknown>>();
  let name: string | undefined;
  try {
    const tokens = Readable.from(decoded(file)).compose<Readable>(parser.asStream({ streamValues: false }));
    for await (const token of tokens as AsyncIterable<Token>) {
      const { depth, current } = assembler.consume(token);
      if (depth === 1 && token.name === 'keyValue') {
        name = token.value;
      } else if (name !== undefined && depth === 1 && current && !Array.isArray(current)) {
        yield { name, value: current[name], item: false };
      } else if (name !== undefined && depth === 2 && Array.isArray(current) && current.length > 0) {
        // Taken out of its array, an item can be freed once it has been used.
        yield { name, value: current.pop(), item: true };
      }
    }
  } catch (cause) {
    if (cause instanceof Error && 'syscall' in cause) throw cause;
    const badBytes = hasCode(cause, 'ERR_ENCODING_INVALID_ENCODED_DATA');
    const fault = badBytes
      ? 'it is not valid UTF-8'
      : 'it is cut short, or is not one well-formed JSON object';
    throw new SyntaxError(fault, { cause });
  }
}

async function* decoded(file: string): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  for await (const bytes of fs.createReadStream(file) as AsyncIterable<Buffer>) {
    decoder ??= new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true });
    yield decoder.decode(bytes, { stream: true });
  }
}
