import * as z from 'zod';

// Codex's app-server protocol, as far as Devam reads it. It changes weekly, so each shape asks for the least it needs.

const RequestId = z.union([z.string(), z.number()]);
export type RequestId = z.infer<typeof RequestId>;

export type Params = Record<string, unknown>;

/** A request has an id and a method, a notification only a method, a response only an id. */
const Frame = z.looseObject({
  id: RequestId.optional(),
  method: z.string().optional(),
  params: z.record(z.string(), z.unknown()).nullish(),
  result: z.unknown().optional(),
  error: z.looseObject({ message: z.string().catch('Codex gave no reason.') }).nullish(),
});
export type Frame = z.infer<typeof Frame>;

export function readFrame(text: string): Frame | undefined {
  return Frame.safeParse(readJson(text)).data;
}

export function readJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // Every caller goes on to a schema, which refuses `undefined`.
    return undefined;
  }
}

/** A field that may be absent, null or of a shape that this version of Devam does not know. */
export const maybe = <T>(schema: z.ZodType<T>) => schema.optional().catch(undefined);

export const Opened = z.object({
  cwd: maybe(z.string()),
  thread: z.object({
    id: z.string().min(1),
    name: maybe(z.string()),
    /** Its rollout. */
    path: maybe(z.string()),
    ephemeral: maybe(z.boolean()),
    parentThreadId: maybe(z.string()),
    status: maybe(z.object({ type: z.string() })),
  }),
});
export type Thread = z.infer<typeof Opened>['thread'];

const Input = z.array(z.object({ type: z.string(), text: maybe(z.string()) }));

export const promptText = (input: z.infer<typeof Input>) =>
  input.map(({ type, text }) => text ?? `[${type}]`).join('\n');

const FileEdit = z.object({
  path: z.string(),
  kind: z.object({ type: z.string(), move_path: maybe(z.string()) }),
  diff: z.string(),
});
export type FileEdit = z.infer<typeof FileEdit>;

export const pathsOf = (edits: FileEdit[]) =>
  edits.flatMap(({ path, kind }) => (kind.move_path ? [path, kind.move_path] : [path]));

const Item = z.discriminatedUnion('type', [
  z.object({ type: z.literal('userMessage'), clientId: maybe(z.string()), content: Input }),
  z.object({ type: z.literal(['agentMessage', 'plan']), text: z.string(), phase: maybe(z.string()) }),
  z.object({ type: z.literal('exitedReviewMode'), review: z.string() }),
  z.object({
    type: z.literal('fileChange'),
    id: z.string(),
    changes: z.array(FileEdit),
    status: maybe(z.string()),
  }),
  z.object({
    type: z.literal('commandExecution'),
    id: z.string(),
    command: maybe(z.string()),
    exitCode: maybe(z.number()),
    aggregatedOutput: maybe(z.string()),
  }),
  z.object({ type: z.literal(['mcpToolCall', 'contextCompaction']), id: z.string() }),
]);
export type Item = z.infer<typeof Item>;

const Tokens = z.object({ inputTokens: z.number(), cachedInputTokens: z.number(), outputTokens: z.number() });

const TokenUsage = z.object({ total: Tokens, last: Tokens, modelContextWindow: maybe(z.number()) });
export type TokenUsage = z.infer<typeof TokenUsage>;

const EndedTurn = z.object({
  status: z.string(),
  error: maybe(z.object({ message: z.string(), codexErrorInfo: z.unknown().optional() })),
});
export type EndedTurn = z.infer<typeof EndedTurn>;

const HookRun = z.object({
  id: z.string(),
  eventName: z.string(),
  statusMessage: maybe(z.string()),
  status: z.string(),
  entries: z.array(z.object({ text: z.string() })).catch([]),
});
export type HookRun = z.infer<typeof HookRun>;

const LimitWindow = maybe(
  z.object({
    usedPercent: z.number(),
    windowDurationMins: maybe(z.number()),
    resetsAt: maybe(z.number().int().nonnegative()),
  }),
);

/** The account's usage windows, from `account/rateLimits/updated`. */
export const UsageWindows = z
  .object({ rateLimits: z.object({ primary: LimitWindow, secondary: LimitWindow }) })
  .transform(({ rateLimits: { primary, secondary } }) =>
    [primary, secondary]
      .filter((limit) => limit !== undefined)
      .map(({ usedPercent, windowDurationMins: minutes = 0, resetsAt }) => ({
        minutes,
        usedPercent,
        resetsAt: resetsAt && resetsAt * 1000,
      })),
  );

const notification = <const Method extends string, Shape extends z.ZodRawShape>(
  method: Method,
  shape: Shape,
) => z.object({ method: z.literal(method), params: z.object({ threadId: z.string(), ...shape }) });

/** The notifications that matter. Any other fails to parse and is only passed on. */
export const Notification = z.discriminatedUnion('method', [
  notification('turn/started', { turn: z.object({ id: z.string() }) }),
  notification('turn/completed', { turn: EndedTurn.catch({ status: 'completed' }) }),
  notification('item/started', { item: Item, startedAtMs: maybe(z.number()) }),
  notification('item/completed', { item: Item }),
  notification('item/fileChange/patchUpdated', { itemId: z.string(), changes: z.array(FileEdit) }),
  notification('turn/plan/updated', { plan: z.unknown() }),
  notification('thread/settings/updated', { threadSettings: z.unknown() }),
  notification('hook/started', { run: HookRun }),
  notification('hook/completed', { run: HookRun }),
  notification('thread/tokenUsage/updated', { tokenUsage: TokenUsage }),
  notification('thread/status/changed', { status: z.object({ type: z.string() }) }),
  notification('thread/name/updated', { threadName: z.string() }),
  notification('serverRequest/resolved', { requestId: RequestId }),
]);
export type Notification = z.infer<typeof Notification>;
