import * as z from 'zod';
import type { Failure, Usage } from '../../model/turn';
import { failureOf } from './failure';
import { optional } from './hook';

/** What Devam takes from Claude Code's transcript. */
export type TranscriptEntry =
  | { kind: 'prompt'; text: string }
  /** A prompt that Claude Code wrote itself: a notification, a scheduled task, going on after a usage limit. */
  | { kind: 'own-prompt'; text: string }
  | { kind: 'queued'; text: string }
  /** A hook of the person's blocked the prompt. */
  | { kind: 'blocked'; reason: string }
  | { kind: 'turn-over'; at: number }
  | { kind: 'reply'; id: string; text: string; usage?: Usage; last: boolean }
  | { kind: 'failure'; failure: Failure }
  | { kind: 'hook-decided'; callId: string; decision: string }
  | { kind: 'result'; callId: string }
  | { kind: 'title'; title: string; by: 'agent' | 'person' };

const text = optional(z.string());
const flag = optional(z.boolean());
const tokens = z.number().nonnegative().catch(0);
const Content = z.union([
  z.string().transform((text) => [{ text, tool_use_id: undefined }]),
  z.array(z.object({ text, tool_use_id: text })),
]);
const Tokens = z.object({
  input_tokens: tokens,
  cache_creation_input_tokens: tokens,
  cache_read_input_tokens: tokens,
  output_tokens: tokens,
});

const Line = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('user'),
    isSidechain: flag,
    isMeta: flag,
    isCompactSummary: flag,
    origin: optional(z.object({ kind: z.string() })),
    message: z.object({ content: Content }),
  }),
  z.object({
    type: z.literal('assistant'),
    isSidechain: flag,
    isApiErrorMessage: flag,
    error: text,
    quotaLimits: optional(z.object({ resetsAt: z.number().int().nonnegative() })),
    message: z.object({ id: z.string(), content: Content, stop_reason: text, usage: optional(Tokens) }),
  }),
  z.object({
    type: z.literal('attachment'),
    attachment: z.discriminatedUnion('type', [
      z.object({ type: z.literal('hook_permission_decision'), toolUseID: z.string(), decision: z.string() }),
      z.object({ type: z.literal('queued_command'), prompt: Content }),
    ]),
  }),
  z.object({
    type: z.literal('system'),
    subtype: z.string(),
    timestamp: z.string(),
    content: text,
    preventContinuation: flag,
  }),
  z.object({ type: z.literal('queue-operation'), operation: z.literal('enqueue'), content: z.string() }),
  z.object({ type: z.literal('ai-title'), aiTitle: z.string() }),
  z.object({ type: z.literal('custom-title'), customTitle: z.string() }),
]);

/** How the rows begin that Claude Code writes in the person's name: local commands and interrupts. */
const notPrompts = /^(<(command|local-command|bash)-|\[Request interrupted)/;

/** The hook's reason, without its command line before it or the prompt after it. */
const blockedPrompt =
  /^(?:UserPromptSubmit operation blocked|Operation stopped) by hook:?\s*(?:\[.*?\]: )?(.*?)(?:\n\nOriginal prompt: |$)/s;

/** The entries in one line. Most lines, and all of an unknown shape, have none. */
export function entriesOf(json: string): TranscriptEntry[] {
  const line = Line.safeParse(parsed(json)).data;
  if (!line || ('isSidechain' in line && line.isSidechain)) return [];
  switch (line.type) {
    case 'user': {
      const calls = line.message.content.flatMap((block) => block.tool_use_id ?? []);
      if (calls.length > 0) return calls.map((callId) => ({ kind: 'result', callId }));
      const text = textOf(line.message.content);
      if (line.origin && line.origin.kind !== 'human') return [{ kind: 'own-prompt', text }];
      return line.isMeta || line.isCompactSummary || notPrompts.test(text) ? [] : [{ kind: 'prompt', text }];
    }
    case 'assistant': {
      const { id, content, stop_reason, usage } = line.message;
      const text = textOf(content);
      const resetsAt = line.quotaLimits && line.quotaLimits.resetsAt * 1000;
      if (line.isApiErrorMessage)
        return [{ kind: 'failure', failure: failureOf(line.error, text, resetsAt) }];
      const last = stop_reason !== undefined && stop_reason !== 'tool_use';
      return [{ kind: 'reply', id, text, usage: usage && usageOf(usage), last }];
    }
    case 'attachment':
      return line.attachment.type === 'queued_command'
        ? [{ kind: 'prompt', text: textOf(line.attachment.prompt) }]
        : [{ kind: 'hook-decided', callId: line.attachment.toolUseID, decision: line.attachment.decision }];
    case 'system': {
      if (line.subtype === 'turn_duration') return [{ kind: 'turn-over', at: Date.parse(line.timestamp) }];
      const reason = line.preventContinuation && blockedPrompt.exec(line.content ?? '')?.[1];
      return typeof reason === 'string'
        ? [{ kind: 'blocked', reason: reason.trim() || 'It gave no reason.' }]
        : [];
    }
    case 'queue-operation':
      return [{ kind: 'queued', text: line.content }];
    case 'ai-title':
      return [{ kind: 'title', title: line.aiTitle, by: 'agent' }];
    case 'custom-title':
      return [{ kind: 'title', title: line.customTitle, by: 'person' }];
  }
}

const textOf = (content: z.infer<typeof Content>) => content.flatMap((block) => block.text ?? []).join('\n');

function usageOf(tokens: z.infer<typeof Tokens>): Usage {
  const cached = tokens.cache_read_input_tokens;
  const input = tokens.input_tokens + tokens.cache_creation_input_tokens + cached;
  return { input, cached, output: tokens.output_tokens };
}

function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    // A line that a crash cut short says nothing.
    return undefined;
  }
}
