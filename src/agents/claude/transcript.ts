import fs from 'node:fs';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod';
import type { Failure, Usage } from '../../model/turn';
import { optional } from './hooks';
import { namesIn } from './status';

/** Follows what Claude Code adds to one conversation's transcript from now on. */
export class Transcript {
  private file: string | undefined;
  private offset: number;

  constructor(
    private readonly configDirectory: string,
    private readonly id: string,
  ) {
    this.offset = this.size() ?? 0;
  }

  get exists(): boolean {
    return this.size() !== undefined;
  }

  read(): TranscriptEntry[] {
    const size = this.size();
    if (this.file === undefined || size === undefined) return [];
    if (size <= this.offset) {
      this.offset = size;
      return [];
    }
    const added = Buffer.alloc(size - this.offset);
    const descriptor = fs.openSync(this.file, 'r');
    try {
      fs.readSync(descriptor, added, 0, added.length, this.offset);
    } finally {
      fs.closeSync(descriptor);
    }
    const wholeLines = added.lastIndexOf('\n') + 1;
    this.offset += wholeLines;
    return added.toString('utf8', 0, wholeLines).split('\n').filter(Boolean).flatMap(entriesOf);
  }

  /** The file appears with the first prompt, in a folder named after a directory that can change. */
  private size(): number | undefined {
    if (this.file === undefined || !fs.existsSync(this.file)) {
      const projects = path.join(this.configDirectory, 'projects');
      this.file = namesIn(projects)
        .map((project) => path.join(projects, project, `${this.id}.jsonl`))
        .find((file) => fs.existsSync(file));
    }
    return this.file === undefined ? undefined : fs.statSync(this.file, { throwIfNoEntry: false })?.size;
  }
}

/** What Devam takes from Claude Code's transcript. */
export type TranscriptEntry =
  | { kind: 'prompt'; text: string }
  /** A prompt that Claude Code wrote itself: a notification, a scheduled task, going on after a usage limit. */
  | { kind: 'own-prompt'; text: string }
  | { kind: 'queued'; text: string }
  /** A hook of the person's blocked the prompt. */
  | { kind: 'blocked'; reason: string }
  | { kind: 'compacted' }
  /** A slash command that ran without the model, and then what it printed. */
  | { kind: 'command' }
  | { kind: 'command-output'; text: string }
  | { kind: 'turn-over'; at: number }
  | { kind: 'reply'; id: string; text: string; usage?: Usage; last: boolean; at: number }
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

const TranscriptRow = z.discriminatedUnion('type', [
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
    timestamp: text,
    error: text,
    quotaLimits: optional(z.object({ resetsAt: z.number().int().nonnegative() })),
    message: z.object({
      id: z.string(),
      model: text,
      content: Content,
      stop_reason: text,
      usage: optional(Tokens),
    }),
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
  const line = TranscriptRow.safeParse(parsed(json)).data;
  if (!line || ('isSidechain' in line && line.isSidechain)) return [];
  switch (line.type) {
    case 'user': {
      const calls = line.message.content.flatMap((block) => block.tool_use_id ?? []);
      if (calls.length > 0) return calls.map((callId) => ({ kind: 'result', callId }));
      const text = textOf(line.message.content);
      if (/^<(command-name|local-command-stdout)>/.test(text)) return commandEntries(text);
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
      return [
        {
          kind: 'reply',
          id,
          text,
          usage: usage && { ...usageOf(usage), model: line.message.model },
          last,
          at: Date.parse(line.timestamp ?? ''),
        },
      ];
    }
    case 'attachment':
      return line.attachment.type === 'queued_command'
        ? [{ kind: 'prompt', text: textOf(line.attachment.prompt) }]
        : [{ kind: 'hook-decided', callId: line.attachment.toolUseID, decision: line.attachment.decision }];
    case 'system': {
      if (line.subtype === 'local_command') return commandEntries(line.content ?? '');
      if (line.subtype === 'compact_boundary') return [{ kind: 'compacted' }];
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

function commandEntries(content: string): TranscriptEntry[] {
  const output = /^<local-command-std(?:out|err)>(.*)<\/local-command-/s.exec(content)?.[1];
  if (output === undefined) return [{ kind: 'command' }];
  // The lines about hooks name Devam's own port and files.
  const text = stripVTControlCharacters(output)
    .replace(/\n(Pre|Post)Compact .*/s, '')
    .trim();
  return [{ kind: 'command-output', text }];
}

const textOf = (content: z.infer<typeof Content>) => content.flatMap((block) => block.text ?? []).join('\n');

function usageOf(tokens: z.infer<typeof Tokens>): Usage {
  const cached = tokens.cache_read_input_tokens;
  const input = tokens.input_tokens + tokens.cache_creation_input_tokens + cached;
  return { input, cached, cacheWritten: tokens.cache_creation_input_tokens, output: tokens.output_tokens };
}

function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    // A line that a crash cut short says nothing.
    return undefined;
  }
}

/** Reads an API error from Claude Code's name for it and the words it showed. */
export function failureOf(
  error = '',
  message = 'Claude Code failed and did not say why.',
  resetsAt?: number,
): Failure {
  if (/rate_limit|billing/.test(error) || /usage limit|hit your .*limit/i.test(message.slice(0, 200))) {
    return { kind: 'usage-limit', message, resetsAt };
  }
  if (/auth/.test(error) || message.includes('/login')) return { kind: 'log-in', message };
  return { kind: 'other', message };
}
