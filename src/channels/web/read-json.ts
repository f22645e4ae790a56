import type { IncomingMessage } from 'node:http';
import { DevamError } from '../../model/errors';
import { Refusal } from './refusal';

/** A request's JSON. Reading stops at `mostBytes`, whatever length the request declared. */
export async function readJson(request: IncomingMessage, mostBytes: number): Promise<unknown> {
  if (!/^application\/json\b/i.test(request.headers['content-type'] ?? ''))
    throw new Refusal(415, 'The request must be sent as application/json.');
  const tooLarge = () =>
    new DevamError('too-large', `The request is larger than ${mostBytes / 1024} KiB. Nothing was done.`);
  if (Number(request.headers['content-length']) > mostBytes) throw tooLarge();

  const chunks: Buffer[] = [];
  let size = 0;
  // The connection must outlive the loop, or the refusal could not be sent.
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > mostBytes) throw tooLarge();
    chunks.push(chunk);
  }
  try {
    return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(chunks)));
  } catch {
    throw new DevamError('bad-input', 'The request is not JSON in UTF-8. Nothing was done.');
  }
}
