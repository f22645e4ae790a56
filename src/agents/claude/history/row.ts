import * as z from 'zod';
import { typeOf } from '../../history/history';
import { optional } from '../hook';

const text = optional(z.string());
const flag = optional(z.boolean());
const tokens = z.number().nonnegative().catch(0);

const Block = z.object({
  type: text,
  text,
  id: text,
  name: text,
  input: optional(z.object({ file_path: text, notebook_path: text })),
  tool_use_id: text,
  is_error: flag,
});
export type Block = z.infer<typeof Block>;

const Content = z.preprocess(
  (content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content),
  z.array(Block.catch({})),
);
const Tokens = z.object({
  input_tokens: tokens,
  cache_creation_input_tokens: tokens,
  cache_read_input_tokens: tokens,
  output_tokens: tokens,
});
const common = { uuid: text, timestamp: text, cwd: text, gitBranch: text, isSidechain: flag };

const Row = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('user'),
    ...common,
    isMeta: flag,
    isCompactSummary: flag,
    promptSource: text,
    message: z.object({ content: Content }),
  }),
  z.object({
    type: z.literal('assistant'),
    ...common,
    isApiErrorMessage: flag,
    error: text,
    message: z.object({
      id: text,
      model: text,
      content: Content,
      stop_reason: text,
      usage: optional(Tokens),
    }),
  }),
  z.object({ type: z.literal('attachment'), ...common, attachment: z.object({ prompt: Content }) }),
  z.object({ type: z.literal('ai-title'), aiTitle: z.string() }),
  z.object({ type: z.literal('custom-title'), customTitle: z.string() }),
  // Older versions' title of the conversation that ends at `leafUuid`, which is often in another file.
  z.object({ type: z.literal('summary'), summary: z.string(), leafUuid: text }),
]);
export type Row = z.infer<typeof Row>;

const types = new Set<unknown>(Row.options.map(({ shape }) => shape.type.value));

/** A record of Claude Code's transcript, if it is one that tells of the conversation. */
export function rowOf(record: unknown): Row | undefined {
  const type = typeOf(record);
  const { attachment } = Object(record) as { attachment?: unknown };
  const wanted = type === 'attachment' ? typeOf(attachment) === 'queued_command' : types.has(type);
  return wanted ? Row.safeParse(record).data : undefined;
}
