import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Diff, ToolCallUpdate } from '@agentclientprotocol/sdk';
import { structuredPatch } from 'diff';
import * as z from 'zod';
import type { PlanStep } from '../../model/memory';
import { cut } from '../../model/text';
import type { ToolCall, ToolDiff } from '../../model/transcript';
import { isInside } from '../../platform/paths';
import type { AgentHost } from '../adapter';
import { checkReport } from '../checks';
import type { AcpAgent } from './definition';

/** An agent does not wait for Devam, so a command counts as having begun this long before Devam hears of it. */
const lateMs = 500;
/** Characters shown of one call. The turn's own diff has every change whole. */
const shown = { title: 300, input: 4000, output: 8000, runningOutput: 1000, diffs: 40_000 };
const compareMs = 500;

/** What some agents' tools take and give, where the protocol leaves it open. */
const text = z.string().optional().catch(undefined);
const RawInput = z
  .object({
    command: z
      .union([z.string(), z.array(z.string())])
      .optional()
      .catch(undefined),
    cwd: text,
    workdir: text,
    directory: text,
    content: text,
    todos: z
      .array(z.object({ content: z.string(), status: z.string() }))
      .optional()
      .catch(undefined),
  })
  .catch({});
const RawOutput = z
  .object({
    exitCode: z.number().nullish(),
    metadata: z.object({ exit: z.number().nullish(), exists: z.boolean().optional() }).optional(),
  })
  .catch({});

const isEdit = ({ kind }: ToolCallUpdate) => kind === 'edit' || kind === 'delete' || kind === 'move';
const onlyReads = ({ kind }: ToolCallUpdate) => kind === 'read' || kind === 'search' || kind === 'fetch';
export const isOver = ({ status }: ToolCallUpdate) => status === 'completed' || status === 'failed';
/** It is shown as the plan. OpenCode names the tool before it has the input. */
const setsPlan = ({ title, rawInput, status }: ToolCallUpdate) =>
  status !== 'failed' && (title === 'todowrite' || RawInput.parse(rawInput).todos !== undefined);

/** One turn's tool calls: what is shown of them, and what they say about who changed which file. */
export class ToolCalls {
  private readonly calls = new Map<string, ToolCallUpdate & { since: number; refused?: boolean }>();
  private readonly over = new Set<string>();

  constructor(
    private readonly agent: AcpAgent,
    private readonly host: AgentHost,
    private readonly directory: string,
  ) {}

  get anyRunning(): boolean {
    return this.calls.size > 0;
  }

  /** Takes what is new of a call, and returns all that is known of it. */
  update(update: ToolCallUpdate): ToolCallUpdate {
    const { toolCallId: id } = update;
    // Some agents use an id again, for another call.
    if (this.over.has(id) && update.status !== 'pending' && update.status !== 'in_progress') return update;
    const earlier = this.calls.get(id);
    const given = Object.entries(update).filter(([, value]) => value !== null && value !== undefined);
    const call = { since: Date.now() - lateMs, ...earlier, ...Object.fromEntries(given), toolCallId: id };
    // An agent may show the diff when it asks, and only a word about it when it is done.
    const diffs = diffsIn(call).length === 0 && earlier ? diffsIn(earlier) : [];
    call.content = [...diffs, ...(call.content ?? [])];
    this.calls.set(id, call);
    if (!setsPlan(call)) this.host.transcript?.set(id, { type: 'tool', ...this.describe(call) });

    const mayWrite = !isEdit(call) && !onlyReads(call) && !call.refused;
    // A command's line often comes only with the call's second update.
    if (mayWrite && call.status === 'in_progress') this.begin(call, call.since);
    if (isOver(call)) this.finish(call);
    return call;
  }

  /** A call does not run while it waits for an approval, and the person may well edit files meanwhile. */
  async whileAsking(id: string, allowed: Promise<boolean>): Promise<void> {
    const hold = (fields: { refused: boolean; since?: number }) =>
      Object.assign(this.calls.get(id) ?? {}, fields);
    hold({ refused: true });
    void this.host.evidence.commandEnded(id);
    if (!(await allowed)) return;
    hold({ refused: false, since: Date.now() });
    const call = this.calls.get(id);
    if (!call) return;
    this.update({ toolCallId: id, status: 'in_progress' });
    await this.host.evidence.willEdit(pathsOf(call, this.directory));
  }

  /** What was cut off may have written all the same. */
  endAll(): void {
    for (const call of this.calls.values()) this.finish({ ...call, status: 'in_progress' });
  }

  private begin(call: ToolCallUpdate, since: number): void {
    const line = isEdit(call)
      ? pathsOf(call, this.directory).join(' ')
      : commandOf(this.agent, call)?.command;
    void this.host.evidence.commandBegan(call.toolCallId, { line: line || undefined, since });
  }

  private finish(call: ToolCallUpdate & { since: number; refused?: boolean }): void {
    const { evidence, transcript } = this.host;
    const { toolCallId: id, status, refused } = call;
    this.calls.delete(id);
    this.over.add(id);
    const paths = pathsOf(call, this.directory);
    if (isEdit(call) && status === 'completed' && paths.length > 0)
      void evidence.edited(paths.filter((file) => !this.agent.ownFiles?.test(file)));
    else if (!onlyReads(call) && !refused) this.begin(call, call.since);
    void evidence.commandEnded(id);
    if (refused || !isOver(call)) return;

    const { command } = commandOf(this.agent, call) ?? {};
    const { exitCode, metadata } = RawOutput.parse(call.rawOutput);
    const exit = exitCode ?? metadata?.exit;
    const succeeded = status === 'failed' ? false : typeof exit === 'number' ? exit === 0 : undefined;
    const check = command && checkReport(command, succeeded, textIn(call));
    if (check) this.host.signal({ type: 'report', report: check });

    const { todos } = RawInput.parse(call.rawInput);
    if (!todos || status === 'failed') return;
    const steps = stepsOf(todos);
    transcript?.set('plan', { type: 'plan', steps });
    this.host.signal({ type: 'report', report: { kind: 'steps', steps } });
  }

  private describe(call: ToolCallUpdate): ToolCall {
    const { kind, status, title } = call;
    const { content } = RawInput.parse(call.rawInput);
    const [file] = pathsOf(call, this.directory);
    const isNewFile = RawOutput.parse(call.rawOutput).metadata?.exists === false;
    const edits = isNewFile && file && content ? [{ path: file, newText: content }] : diffsIn(call);
    const diffs = edits.map((edit) => diffOf(edit, this.directory, shown.diffs / edits.length));
    const input = commandOf(this.agent, call)?.command ?? (diffs.length > 0 ? '' : inputOf(call));
    const output = textIn(call).slice(isOver(call) ? -shown.output : -shown.runningOutput);
    return {
      title: cut(title || call.name || kind || call.toolCallId, shown.title),
      kind: !kind || kind === 'switch_mode' ? 'other' : kind,
      status: status === 'in_progress' ? 'running' : (status ?? 'pending'),
      input: input && input !== title ? cut(input, shown.input) : undefined,
      output: stripVTControlCharacters(output) || undefined,
      diffs,
    };
  }
}

/** The whole command that a call runs, if that is known for certain. */
export function commandOf(agent: AcpAgent, call: ToolCallUpdate) {
  if (call.kind !== 'execute') return undefined;
  const { command: given, cwd, workdir, directory } = RawInput.parse(call.rawInput);
  const quoted = (word: string) =>
    /^[\w@+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
  const line = Array.isArray(given) ? given.map(quoted).join(' ') : given;
  const command = line ?? (agent.titlesAreCommands ? call.title : undefined);
  return command ? { command, directory: workdir ?? directory ?? cwd } : undefined;
}

export function pathsOf(call: ToolCallUpdate, directory: string): string[] {
  const named = [...diffsIn(call), ...(call.locations ?? [])];
  return [...new Set(named.map((each) => path.resolve(directory, each.path)))];
}

export const readsInside = (call: ToolCallUpdate, directory: string) =>
  (call.kind === 'read' || call.kind === 'search') &&
  pathsOf(call, directory).every((file) => isInside(directory, file));

export const diffsIn = ({ content }: ToolCallUpdate) => content?.filter((each) => each.type === 'diff') ?? [];

export function textIn({ content }: ToolCallUpdate): string {
  return (content ?? [])
    .flatMap((each) => (each.type === 'content' && each.content.type === 'text' ? each.content.text : []))
    .join('\n');
}

export function inputOf({ rawInput }: ToolCallUpdate): string {
  const json = JSON.stringify(rawInput ?? {}, undefined, 2);
  return json === '{}' ? '' : json;
}

export function stepsOf(entries: { content: string; status: string }[]): PlanStep[] {
  const states: Record<string, PlanStep['state']> = { in_progress: 'doing', completed: 'done' };
  return entries
    .filter(({ status }) => status !== 'cancelled')
    .map(({ content, status }) => ({ text: content, state: states[status] ?? 'todo' }));
}

/** At most `room` characters of lines. Texts that take too long to compare are shown as replaced whole. */
export function diffOf({ path: file, oldText, newText }: Diff, directory: string, room = Infinity): ToolDiff {
  const before = oldText ?? '';
  const whole = (sign: string, side: string) => (side ? side.split('\n').map((line) => sign + line) : []);
  const all = structuredPatch('', '', before, newText, '', '', { context: 3, timeout: compareMs })?.hunks ?? [
    { oldStart: 1, newStart: 1, lines: [...whole('-', before), ...whole('+', newText)] },
  ];
  const count = (sign: string) => all.flatMap(({ lines }) => lines).filter((line) => line[0] === sign).length;
  let left = room;
  const hunks = all
    .map(({ oldStart, newStart, lines }) => ({
      oldStart,
      newStart,
      lines: lines.filter((line) => (left -= line.length + 1) >= 0),
    }))
    .filter(({ lines }) => lines.length > 0);
  const absolute = path.resolve(directory, file);
  const name = isInside(directory, absolute) ? path.relative(directory, absolute) : absolute;
  return { path: name, added: count('+'), removed: count('-'), hunks, cut: left < 0 || undefined };
}
