import * as z from 'zod';
import { typeOf } from '../../history/history';
import { maybe } from '../protocol';

const text = maybe(z.string());
const tokens = z.number().nonnegative().catch(0);
const Tokens = z
  .object({ input_tokens: tokens, cached_input_tokens: tokens, output_tokens: tokens })
  .transform((counts) => ({
    input: counts.input_tokens,
    cached: counts.cached_input_tokens,
    output: counts.output_tokens,
  }));
const Content = z.array(z.object({ text }).catch({}));
const Changes = z.record(z.string(), z.object({ move_path: text }).catch({}));

const payload = <const Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object(shape).transform((fields) => ({ ...fields, type }));

const CallOutput = payload('output', { call_id: z.string(), output: z.unknown() });

/** By the innermost type that a record names: its item's, its event's or its own. */
const payloads = {
  session_meta: payload('session_meta', {
    cwd: z.string(),
    source: z.unknown().optional(),
    thread_source: text,
    git: maybe(z.object({ branch: text })),
  }),
  turn_context: payload('turn_context', { cwd: z.string() }),
  token_usage_record: payload('token_usage_record', { response_id: z.string(), usage: Tokens }),
  task_started: payload('task_started', {}),
  turn_aborted: payload('turn_aborted', {}),
  task_complete: payload('task_complete', {
    last_agent_message: text,
    error: maybe(z.object({ message: z.string(), codex_error_info: z.unknown().optional() })),
  }),
  UserMessage: payload('UserMessage', { content: Content }),
  AgentMessage: payload('AgentMessage', { content: Content }),
  FileChange: payload('FileChange', { changes: Changes, status: text }),
  // Conversations that are not paginated, as those of older versions, say the same in these.
  user_message: payload('user_message', { message: z.string() }),
  agent_message: payload('agent_message', { message: z.string() }),
  patch_apply_end: payload('patch_apply_end', { changes: Changes, success: maybe(z.boolean()) }),
  // Versions up to 0.104 record an edit only as the model's call and its output.
  function_call: payload('call', { call_id: z.string(), arguments: z.string() }),
  custom_tool_call: payload('call', { call_id: z.string(), input: z.string() }),
  local_shell_call: payload('call', { call_id: z.string(), action: z.unknown() }),
  function_call_output: CallOutput,
  custom_tool_call_output: CallOutput,
  token_count: payload('token_count', {
    info: z.object({ total_token_usage: Tokens, last_token_usage: Tokens }),
  }),
};
export type Payload = z.infer<(typeof payloads)[keyof typeof payloads]>;

const schemas = new Map<unknown, z.ZodType<Payload>>(Object.entries(payloads));

/** A record of Codex's rollout, if it is one that tells of the conversation. */
export function rowOf(record: unknown): { timestamp?: string; payload: Payload } | undefined {
  const { type, timestamp, payload: outer } = Object(record) as Record<string, unknown>;
  const inner = typeOf(outer) === 'item_completed' ? (outer as { item?: unknown }).item : outer;
  const read = schemas
    .get(type === 'event_msg' || type === 'response_item' ? typeOf(inner) : type)
    ?.safeParse(inner).data;
  return read && { timestamp: text.parse(timestamp), payload: read };
}
