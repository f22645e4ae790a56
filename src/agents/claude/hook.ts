import * as z from 'zod';

/** A field that Devam can do without: absent, or of a shape that it does not know. */
export const optional = <T>(schema: z.ZodType<T>) => schema.optional().catch(undefined);

const text = optional(z.string());
const hook = <const Name extends string, Shape extends z.ZodRawShape>(name: Name, shape: Shape) =>
  z.object({
    hook_event_name: z.literal(name),
    session_id: text,
    transcript_path: text,
    cwd: text,
    /** Set in a subagent's hooks. */
    agent_id: text,
    ...shape,
  });
const call = { tool_name: z.string(), tool_input: z.record(z.string(), z.unknown()), tool_use_id: text };
const BackgroundTask = z.object({ id: text, type: text, status: text });

/** What Claude Code posts to a hook. */
export const Hook = z.discriminatedUnion('hook_event_name', [
  hook('UserPromptSubmit', { prompt: z.string() }),
  hook('PreToolUse', call),
  hook('PermissionRequest', call),
  hook('PostToolUse', {
    ...call,
    tool_response: optional(z.object({ backgroundTaskId: text, taskId: text })),
  }),
  hook('PostToolUseFailure', call),
  hook('PostToolBatch', { tool_calls: z.array(z.object({ tool_use_id: z.string() })) }),
  hook('Stop', { last_assistant_message: text, background_tasks: optional(z.array(BackgroundTask)) }),
  hook('StopFailure', { last_assistant_message: text, error: text }),
]);
export type Hook = z.infer<typeof Hook>;
export type ToolCall = Extract<Hook, { tool_name: string }>;

export const hookEvents = Hook.options.map((option) => option.shape.hook_event_name.value);

/** The fields of a reply's `hookSpecificOutput`. `undefined` has no opinion. */
export type HookReply = Record<string, unknown> | undefined;
