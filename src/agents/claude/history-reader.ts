import path from 'node:path';
import * as z from 'zod';
import { timeOf, typeOf, type Entry, type Reader } from '../history/history';
import { optional } from './hooks';
import { withoutPasteWrapper } from './prompt-text';
import { failureOf } from './transcript';
import { summaryReport, ToolReports } from './reports';

type RowOf<Type> = Extract<Row, { type: Type }>;

const planningTools = new Set(['ExitPlanMode', 'TodoWrite', 'TaskCreate', 'TaskUpdate']);
const editingTools = new Set(['Write', 'Edit', 'MultiEdit', 'NotebookEdit']);
/** How the texts begin that Claude Code and its editor extensions write in the person's name. */
const notSpoken = /^\s*<(local-command-|bash-|ide_|system-reminder>|task-notification>)/;

const bulk =
  /^\{"type":"(api-request|file-history-)|"isSidechain":false,"attachment":\{"type":"(?!queued_command)/;
const toolResult = /"type":"user","message":\{"role":"user","content":\[\{"tool_use_id":"/;

export function claudeReader(): Reader {
  const seen = new Set<string>();
  /** The file that each unanswered call would change. */
  const edits = new Map<string, string>();
  /** The unanswered calls that would change the plan. */
  const plans = new Map<string, Block>();
  const reports = new ToolReports();
  /** Each summary by the row that it ends at, until that row comes. */
  const summaries = new Map<string, Entry>();
  /** A slash command is a prompt only if the model goes on to answer it. */
  let command: Entry | undefined;

  function fromPerson(row: RowOf<'user'>, at: number | undefined): Entry[] {
    const { content } = row.message;
    const results = content.filter(({ tool_use_id }) => tool_use_id !== undefined);
    if (results.length > 0)
      return results.flatMap((result) => [...edited(result, at), ...planned(result, row, at)]);
    if (row.isCompactSummary) return [{ kind: 'report', at, report: summaryReport(spoken(content)) }];
    if (row.isMeta) return [];
    command = undefined;
    const text = row.promptSource === 'system' ? '' : spoken(content);
    if (text.startsWith('[Request interrupted'))
      return [{ kind: 'ended', at, outcome: { state: 'interrupted' } }];
    if (!text.startsWith('<command-')) return text ? [{ kind: 'prompt', at, text, joins: false }] : [];
    command = { kind: 'prompt', at, text: commandLine(text), joins: false };
    return [];
  }

  function edited({ tool_use_id = '', is_error }: Block, at: number | undefined): Entry[] {
    const file = edits.get(tool_use_id);
    edits.delete(tool_use_id);
    return file && !is_error ? [{ kind: 'touched', at, paths: [file] }] : [];
  }

  function planned(
    { tool_use_id = '', is_error }: Block,
    row: RowOf<'user'>,
    at: number | undefined,
  ): Entry[] {
    const { name, input = {} } = plans.get(tool_use_id) ?? {};
    plans.delete(tool_use_id);
    const report = name && !is_error && reports.succeeded(name, input, row.toolUseResult);
    return report ? [{ kind: 'report', at, report }] : [];
  }

  function fromAgent(row: RowOf<'assistant'>, at: number | undefined): Entry[] {
    const { id, model, content, stop_reason, usage } = row.message;
    if (model === '<synthetic>' && !row.isApiErrorMessage) return [];
    const entries = command ? [command] : [];
    command = undefined;
    const text = content.flatMap((block) => block.text ?? []).join('\n');
    if (row.isApiErrorMessage)
      return [
        ...entries,
        { kind: 'ended', at, outcome: { state: 'failed', failure: failureOf(row.error, text) } },
      ];

    for (const { id = '', name = '', input } of content) {
      const file = editingTools.has(name) && (input?.file_path ?? input?.notebook_path);
      if (planningTools.has(name)) plans.set(id, { name, input });
      if (file) edits.set(id, row.cwd ? path.resolve(row.cwd, file) : file);
    }
    const calls = stop_reason === 'tool_use' || content.some(({ type }) => type === 'tool_use');
    entries.push({ kind: 'reply', at, text, last: !calls && (text !== '' || stop_reason !== undefined) });
    if (!usage) return entries;
    const cached = usage.cache_read_input_tokens;
    const input = usage.input_tokens + usage.cache_creation_input_tokens + cached;
    const request = id ?? row.uuid ?? '';
    return [
      ...entries,
      {
        kind: 'usage',
        request,
        usage: {
          input,
          cached,
          output: usage.output_tokens,
          cacheWritten: usage.cache_creation_input_tokens,
          model,
        },
      },
    ];
  }

  function said(row: RowOf<'user' | 'assistant' | 'attachment'>): Entry[] {
    const at = timeOf(row.timestamp);
    if (row.type === 'user') return fromPerson(row, at);
    if (row.type === 'assistant') return fromAgent(row, at);
    const text = spoken(row.attachment.prompt);
    return text ? [{ kind: 'prompt', at, text, joins: true }] : [];
  }

  function summarised({ summary, leafUuid = '' }: RowOf<'summary'>): Entry[] {
    const title: Entry = { kind: 'title', title: summary, by: 'agent' };
    if (seen.has(leafUuid)) return [title];
    summaries.set(leafUuid, title);
    return [{ kind: 'other-title' }];
  }

  function entriesOf(record: unknown): Entry[] {
    const row = rowOf(record);
    if (!row) return [];
    if (row.type === 'ai-title') return [{ kind: 'title', title: row.aiTitle, by: 'agent' }];
    if (row.type === 'custom-title') return [{ kind: 'title', title: row.customTitle, by: 'person' }];
    if (row.type === 'summary') return summarised(row);

    const { uuid, cwd, gitBranch, isSidechain } = row;
    const place: Entry[] = [];
    if (cwd) place.push({ kind: 'opened', directory: cwd, origin: isSidechain ? 'sub-agent' : 'person' });
    // Compacting can write rows again.
    if (isSidechain || (uuid && seen.has(uuid))) return place;
    if (uuid) seen.add(uuid);
    if (gitBranch && gitBranch !== 'HEAD') place.push({ kind: 'branch', branch: gitBranch });
    const title = uuid && summaries.get(uuid);
    return [...place, ...(title ? [title] : []), ...said(row)];
  }

  return {
    entriesOf,
    ignores: (opening) => bulk.test(opening) || (edits.size + plans.size === 0 && toolResult.test(opening)),
  };
}

function spoken(content: Block[]): string {
  const texts = content.flatMap(({ text }) => (text === undefined || notSpoken.test(text) ? [] : [text]));
  return (
    withoutPasteWrapper(texts.join('\n')) || (content.some(({ type }) => type === 'image') ? '[Image]' : '')
  );
}

function commandLine(text: string): string {
  const part = (name: string) => new RegExp(`<command-${name}>([^]*?)</command-${name}>`).exec(text)?.[1];
  return [part('name'), part('args')].filter(Boolean).join(' ') || text;
}

const optionalText = optional(z.string());
const flag = optional(z.boolean());
const tokens = z.number().nonnegative().catch(0);

const Block = z.object({
  type: optionalText,
  text: optionalText,
  id: optionalText,
  name: optionalText,
  input: optional(z.looseObject({ file_path: optionalText, notebook_path: optionalText })),
  tool_use_id: optionalText,
  is_error: flag,
});
type Block = z.infer<typeof Block>;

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
const common = {
  uuid: optionalText,
  timestamp: optionalText,
  cwd: optionalText,
  gitBranch: optionalText,
  isSidechain: flag,
};

const Row = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('user'),
    ...common,
    isMeta: flag,
    isCompactSummary: flag,
    toolUseResult: z.unknown().optional(),
    promptSource: optionalText,
    message: z.object({ content: Content }),
  }),
  z.object({
    type: z.literal('assistant'),
    ...common,
    isApiErrorMessage: flag,
    error: optionalText,
    message: z.object({
      id: optionalText,
      model: optionalText,
      content: Content,
      stop_reason: optionalText,
      usage: optional(Tokens),
    }),
  }),
  z.object({ type: z.literal('attachment'), ...common, attachment: z.object({ prompt: Content }) }),
  z.object({ type: z.literal('ai-title'), aiTitle: z.string() }),
  z.object({ type: z.literal('custom-title'), customTitle: z.string() }),
  // Older versions' title of the conversation that ends at `leafUuid`, which is often in another file.
  z.object({ type: z.literal('summary'), summary: z.string(), leafUuid: optionalText }),
]);
type Row = z.infer<typeof Row>;

const types = new Set<unknown>(Row.options.map(({ shape }) => shape.type.value));

/** A record of Claude Code's transcript, if it is one that tells of the conversation. */
function rowOf(record: unknown): Row | undefined {
  const type = typeOf(record);
  const { attachment } = Object(record) as { attachment?: unknown };
  const wanted = type === 'attachment' ? typeOf(attachment) === 'queued_command' : types.has(type);
  return wanted ? Row.safeParse(record).data : undefined;
}
