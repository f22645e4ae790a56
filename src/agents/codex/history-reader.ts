import path from 'node:path';
import * as z from 'zod';
import type { AgentReport } from '../../model/memory';
import type { Outcome } from '../../model/turn';
import { timeOf, typeOf, type Entry, type Origin, type Reader } from '../history/history';
import { failureOf } from './failures';
import { maybe, readJson } from './protocol';
import { Steps, summaryIn } from './reports';

const bulk = /^\{"timestamp":"[^"]*",("ordinal":\d+,)?"type":"response_item"/;
const call = /"payload":\{"type":"(function|custom_tool|local_shell)_call"/;
const callOutput = /"payload":\{"type":"\w+_call_output"/;

export function codexReader(): Reader {
  /** Older versions mark no turns, so theirs stay `unmarked`. */
  let turn: 'unmarked' | 'started' | 'prompted' | 'over' = 'unmarked';
  let countsRequests = false;
  let lastCount = '';
  let directory = '';
  let model: string | undefined;
  /** The files that each unanswered call would patch. */
  const patches = new Map<string, string[]>();

  function prompt(text: string): Entry[] {
    const joins = turn === 'prompted';
    if (turn === 'started') turn = 'prompted';
    return [{ kind: 'prompt', text: text.trim() ? text : '[Image]', joins }];
  }

  function end(outcome: Outcome): Entry[] {
    // A turn that nobody prompted and that said nothing, such as a compaction, is no news of the one before it.
    const silent = turn === 'started' && outcome.answer === undefined;
    if (turn !== 'unmarked') turn = 'over';
    return silent ? [] : [{ kind: 'ended', outcome }];
  }

  const reply = (text: string): Entry[] => [{ kind: 'reply', text, last: turn !== 'prompted' }];

  function entriesOf(payload: Payload): Entry[] {
    switch (payload.type) {
      case 'session_meta': {
        directory = payload.cwd;
        const opened: Entry = { kind: 'opened', directory: payload.cwd, origin: originOf(payload) };
        return payload.git?.branch ? [opened, { kind: 'branch', branch: payload.git.branch }] : [opened];
      }
      case 'turn_context':
        directory = payload.cwd;
        model = payload.model;
        return [{ kind: 'opened', directory: payload.cwd, origin: 'person' }];
      case 'task_started':
        turn = 'started';
        return [];
      case 'UserMessage':
        return prompt(textOf(payload.content));
      case 'user_message':
        return prompt(payload.message);
      case 'AgentMessage':
        return reply(textOf(payload.content));
      case 'agent_message':
        return reply(payload.message);
      case 'FileChange':
        return payload.status === 'completed' ? touched(payload.changes) : [];
      case 'patch_apply_end':
        return payload.success === false ? [] : touched(payload.changes);
      case 'compacted':
        return reported(summaryIn(payload.message));
      case 'Plan':
        return reported({ kind: 'plan', text: payload.text });
      case 'call': {
        if ('name' in payload && payload.name === 'update_plan')
          return reported(PlanCall.safeParse(readJson(payload.arguments)).data?.plan);
        const paths = patchedBy(payload, directory);
        if (paths.length > 0) patches.set(payload.call_id, paths);
        return [];
      }
      case 'output': {
        const paths = patches.get(payload.call_id);
        patches.delete(payload.call_id);
        const applied =
          paths && JSON.stringify([payload.output]).includes('Success. Updated the following files');
        return applied ? [{ kind: 'touched', paths }] : [];
      }
      case 'token_usage_record':
        countsRequests = true;
        return [{ kind: 'usage', request: payload.response_id, usage: { ...payload.usage, model } }];
      case 'token_count': {
        // The same count is written again with each change of rate limits, and its running total tells it apart.
        const request = JSON.stringify(payload.info.total_token_usage);
        const repeated = countsRequests || request === lastCount;
        lastCount = request;
        return repeated
          ? []
          : [{ kind: 'usage', request, usage: { ...payload.info.last_token_usage, model } }];
      }
      case 'turn_aborted':
        return end({ state: 'interrupted' });
      case 'task_complete': {
        const { error, last_agent_message: answer } = payload;
        const failure = error && failureOf(error.message, error.codex_error_info);
        return end(failure ? { state: 'failed', failure } : { state: 'completed', answer });
      }
    }
  }

  return {
    ignores: (opening) =>
      bulk.test(opening) && !call.test(opening) && !(patches.size > 0 && callOutput.test(opening)),
    entriesOf(record) {
      const row = rowOf(record);
      const at = timeOf(row?.timestamp);
      return row ? entriesOf(row.payload).map((entry) => ({ ...entry, at })) : [];
    },
  };
}

/** `source` is a word for a way in (`cli`, `exec`), and an object for a thread that Codex began itself. */
function originOf({ source, thread_source = 'user' }: Extract<Payload, { type: 'session_meta' }>): Origin {
  if (thread_source.includes('title')) return 'title-writing';
  const own =
    /"(sub_?agent|internal)":/i.test(JSON.stringify(source ?? '')) ||
    /subagent|memory|guardian/.test(thread_source);
  return own ? 'sub-agent' : 'person';
}

const textOf = (content: { text?: string }[]) => content.map(({ text }) => text).join('');

const PlanCall = z.object({ plan: Steps });
const reported = (report: AgentReport | undefined): Entry[] => (report ? [{ kind: 'report', report }] : []);

function touched(changes: Record<string, { move_path?: string }>): Entry[] {
  const paths = Object.entries(changes).flatMap(([file, { move_path }]) =>
    move_path ? [file, move_path] : file,
  );
  return [{ kind: 'touched', paths }];
}

const optionalText = maybe(z.string());
/** The arguments of `apply_patch` and of each shell tool that it can be run through. */
const Arguments = z.object({
  input: optionalText,
  cmd: optionalText,
  command: maybe(z.union([z.string(), z.array(z.string())])),
  workdir: optionalText,
  working_directory: optionalText,
});

/** The files that a call's patch names, if it has one. */
function patchedBy(payload: Extract<Payload, { type: 'call' }>, directory: string): string[] {
  if ('arguments' in payload && !payload.arguments.includes('*** Begin Patch')) return [];
  const given =
    'arguments' in payload ? readJson(payload.arguments) : 'action' in payload ? payload.action : payload;
  const { input, cmd, command, workdir, working_directory } = Arguments.safeParse(given).data ?? {};
  const script = [input, cmd, command].flat().join('\n');
  const [, , folder = ''] = /^cd (['"]?)(.+?)\1 && apply_?patch\b/m.exec(script) ?? [];
  const names = script.matchAll(/^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm);
  return [...names].map(([, name = '']) =>
    path.resolve(directory, workdir ?? working_directory ?? '', folder, name.trim()),
  );
}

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

const payloadSchema = <const Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object(shape).transform((fields) => ({ ...fields, type }));

const CallOutput = payloadSchema('output', { call_id: z.string(), output: z.unknown() });

/** By the innermost type that a record names: its item's, its event's or its own. */
const payloads = {
  session_meta: payloadSchema('session_meta', {
    cwd: z.string(),
    source: z.unknown().optional(),
    thread_source: text,
    git: maybe(z.object({ branch: text })),
  }),
  turn_context: payloadSchema('turn_context', { cwd: z.string(), model: text }),
  token_usage_record: payloadSchema('token_usage_record', { response_id: z.string(), usage: Tokens }),
  task_started: payloadSchema('task_started', {}),
  turn_aborted: payloadSchema('turn_aborted', {}),
  task_complete: payloadSchema('task_complete', {
    last_agent_message: text,
    error: maybe(z.object({ message: z.string(), codex_error_info: z.unknown().optional() })),
  }),
  UserMessage: payloadSchema('UserMessage', { content: Content }),
  AgentMessage: payloadSchema('AgentMessage', { content: Content }),
  FileChange: payloadSchema('FileChange', { changes: Changes, status: text }),
  Plan: payloadSchema('Plan', { text: z.string() }),
  compacted: payloadSchema('compacted', { message: z.string() }),
  // Conversations that are not paginated, as those of older versions, say the same in these.
  user_message: payloadSchema('user_message', { message: z.string() }),
  agent_message: payloadSchema('agent_message', { message: z.string() }),
  patch_apply_end: payloadSchema('patch_apply_end', { changes: Changes, success: maybe(z.boolean()) }),
  // Versions up to 0.104 record an edit only as the model's call and its output.
  function_call: payloadSchema('call', { call_id: z.string(), name: z.string(), arguments: z.string() }),
  custom_tool_call: payloadSchema('call', { call_id: z.string(), input: z.string() }),
  local_shell_call: payloadSchema('call', { call_id: z.string(), action: z.unknown() }),
  function_call_output: CallOutput,
  custom_tool_call_output: CallOutput,
  token_count: payloadSchema('token_count', {
    info: z.object({ total_token_usage: Tokens, last_token_usage: Tokens }),
  }),
};
type Payload = z.infer<(typeof payloads)[keyof typeof payloads]>;

const schemas = new Map<unknown, z.ZodType<Payload>>(Object.entries(payloads));

/** A record of Codex's rollout, if it is one that tells of the conversation. */
function rowOf(record: unknown): { timestamp?: string; payload: Payload } | undefined {
  const { type, timestamp, payload: outer } = Object(record) as Record<string, unknown>;
  const inner = typeOf(outer) === 'item_completed' ? (outer as { item?: unknown }).item : outer;
  const read = schemas
    .get(type === 'event_msg' || type === 'response_item' ? typeOf(inner) : type)
    ?.safeParse(inner).data;
  return read && { timestamp: text.parse(timestamp), payload: read };
}
