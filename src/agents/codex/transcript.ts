import fs from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import * as z from 'zod';
import type { Outcome, Usage } from '../../model/turn';
import { failureOf } from './failure';
import { maybe, readJson } from './protocol';

export type Entry =
  | { kind: 'opened'; id: string; directory: string }
  | { kind: 'prompt'; text: string }
  | { kind: 'usage'; usage: Usage }
  | { kind: 'ended'; outcome: Outcome };

/** One conversation's file under `sessions`, read as it grows. */
export class Transcript {
  private readonly decoder = new StringDecoder();
  private unfinished = '';

  constructor(
    private readonly file: string,
    private offset: number,
  ) {}

  /** What was written since the last call. */
  read(): Entry[] {
    const size = fs.statSync(this.file, { throwIfNoEntry: false })?.size ?? 0;
    if (size <= this.offset) return [];
    const bytes = Buffer.alloc(size - this.offset);
    const descriptor = fs.openSync(this.file, 'r');
    try {
      const length = fs.readSync(descriptor, bytes, 0, bytes.length, this.offset);
      this.offset += length;
      const lines = (this.unfinished + this.decoder.write(bytes.subarray(0, length))).split('\n');
      this.unfinished = lines.pop() ?? '';
      return lines.flatMap((line) => Record.safeParse(readJson(line)).data?.payload ?? []);
    } finally {
      fs.closeSync(descriptor);
    }
  }
}

const entry = <Shape extends z.ZodRawShape>(
  shape: Shape,
  read: (payload: z.infer<z.ZodObject<Shape>>) => Entry,
) => z.object(shape).transform(read);

const Said = z.object({
  type: z.literal('UserMessage'),
  content: z.array(z.object({ text: maybe(z.string()) })),
});
const Tokens = z.object({
  input_tokens: z.number(),
  cached_input_tokens: z.number(),
  output_tokens: z.number(),
});
const Fault = z.object({ message: z.string(), codex_error_info: z.unknown().optional() });

const Record = z.object({
  payload: z.union([
    entry({ id: z.string(), cwd: z.string(), cli_version: z.string() }, ({ id, cwd }) => ({
      kind: 'opened',
      id,
      directory: cwd,
    })),
    entry({ type: z.literal('item_completed'), item: Said }, ({ item }) => ({
      kind: 'prompt',
      text: item.content.map(({ text }) => text).join(''),
    })),
    // Conversations that are not paginated, as those of older versions, record a prompt this way.
    entry({ type: z.literal('user_message'), message: z.string() }, ({ message }) => ({
      kind: 'prompt',
      text: message,
    })),
    entry({ response_id: z.string(), usage: Tokens }, ({ usage }) => ({
      kind: 'usage',
      usage: { input: usage.input_tokens, cached: usage.cached_input_tokens, output: usage.output_tokens },
    })),
    entry({ type: z.literal('turn_aborted') }, () => ({ kind: 'ended', outcome: { state: 'interrupted' } })),
    entry(
      { type: z.literal('task_complete'), last_agent_message: maybe(z.string()), error: maybe(Fault) },
      ({ last_agent_message: answer, error }) => ({
        kind: 'ended',
        outcome: error
          ? { state: 'failed', failure: failureOf(error.message, error.codex_error_info) }
          : { state: 'completed', answer },
      }),
    ),
  ]),
});
