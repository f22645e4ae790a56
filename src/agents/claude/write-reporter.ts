import path from 'node:path';
import * as z from 'zod';
import { isInside } from '../../platform/paths';
import type { AgentStart } from '../adapter';
import type { CommandStart, Evidence } from '../evidence';
import { optional, type Hook, type ToolCall } from './hooks';
import { readJson, settingsFiles } from './status';

/** The person's hooks start together with Devam's, and a short one can finish before Devam's has arrived. */
const hookLeadMs = 100;

const editTools = ['Write', 'Edit', 'MultiEdit', 'NotebookEdit'];
/** Tools that write nothing themselves, and may take minutes. A subagent's own tools are reported one by one. */
const waitingTools = ['Agent', 'Task', 'TaskOutput', 'WebFetch', 'WebSearch', 'Grep', 'Glob'];

const text = optional(z.string());
const ToolInput = z.object({ file_path: text, notebook_path: text, command: text });

/**
 * Reports when Claude Code can be writing, and what. A tool call counts from its first hook until the person's own
 * hooks for it are over, since a formatter hook writes after the tool has.
 */
export class WriteReporter {
  private readonly calls = new Map<string, { line?: string; finished: boolean }>();
  private readonly backgroundJobs = new Map<string, CommandStart>();
  private readonly runningHooks = new Set<string>();

  private readonly personHasHooks: boolean;

  constructor(
    private readonly evidence: Evidence,
    private readonly configDirectory: string,
    start: AgentStart,
  ) {
    this.personHasHooks = seemsToHaveHooks(start, configDirectory);
  }

  get hasBackgroundJobs(): boolean {
    return this.backgroundJobs.size > 0;
  }

  /** When the hooks began of an event that Devam hears of now. */
  hooksStartTime(): number {
    return Date.now() - (this.personHasHooks ? hookLeadMs : 0);
  }

  async toolBegan(call: ToolCall, since: number): Promise<void> {
    await this.evidence.willEdit(this.pathsOf(call));
    if (!call.tool_use_id || waitingTools.includes(call.tool_name)) return;
    const line = ToolInput.parse(call.tool_input).command;
    this.calls.set(call.tool_use_id, { line, finished: false });
    await this.evidence.commandBegan(call.tool_use_id, { line, since });
  }

  /** Nothing is written while the person is being asked, other than by tools that are still running. */
  async asking(callId: string | undefined): Promise<void> {
    const idle = [...this.calls].filter(([id, { finished }]) => finished || id === callId);
    await Promise.all(idle.map(([id]) => this.evidence.commandEnded(id)));
  }

  async answered(callId: string | undefined, since: number): Promise<void> {
    const call = callId && this.calls.get(callId);
    if (call) await this.evidence.commandBegan(callId, { line: call.line, since });
  }

  async toolEnded(
    hook: Extract<Hook, { hook_event_name: `PostToolUse${'' | 'Failure'}` }>,
    since: number,
  ): Promise<void> {
    const id = hook.tool_use_id;
    if (!id) return;
    const line = ToolInput.parse(hook.tool_input).command;
    if (!this.calls.has(id)) await this.evidence.commandBegan(id, { since });
    this.calls.set(id, { line, finished: true });
    if (hook.hook_event_name === 'PostToolUseFailure') return;
    await this.evidence.edited(this.pathsOf(hook));
    const job = line && (hook.tool_response?.backgroundTaskId ?? hook.tool_response?.taskId);
    if (!job) return;
    this.backgroundJobs.set(job, { line });
    await this.evidence.commandBegan(job, { line });
  }

  /** The call has its result, which comes after all of its hooks. */
  async callOver(callId: string): Promise<void> {
    if (this.calls.delete(callId)) await this.evidence.commandEnded(callId);
  }

  async hooksBegan(event: 'prompt' | 'stop', since?: number): Promise<void> {
    // Only the transcript tells when a prompt's hooks are over, and by then the model has been thinking for a moment.
    if (event === 'prompt' && !this.personHasHooks) return;
    this.runningHooks.add(event);
    await this.evidence.commandBegan(event, { since });
  }

  async hooksEnded(event: 'prompt' | 'stop'): Promise<void> {
    if (this.runningHooks.delete(event)) await this.evidence.commandEnded(event);
  }

  /** Ends the background jobs for which `isOver` holds. */
  async jobsEnded(isOver: (id: string) => boolean): Promise<void> {
    const over = [...this.backgroundJobs.keys()].filter(isOver);
    for (const id of over) this.backgroundJobs.delete(id);
    await Promise.all(over.map((id) => this.evidence.commandEnded(id)));
  }

  /** Background jobs go on from one turn to the next. */
  async turnBegan(): Promise<void> {
    await Promise.all([...this.backgroundJobs].map(([id, job]) => this.evidence.commandBegan(id, job)));
  }

  /** An interrupt ends tools and hooks without a word. */
  turnEnding(): void {
    for (const id of this.calls.keys()) void this.callOver(id);
    void this.hooksEnded('prompt');
    void this.hooksEnded('stop');
  }

  private pathsOf({ tool_name, tool_input, cwd = '' }: ToolCall): string[] {
    const { file_path, notebook_path } = ToolInput.parse(tool_input);
    const named = file_path ?? notebook_path;
    if (!named || !editTools.includes(tool_name)) return [];
    const file = path.resolve(cwd, named);
    // Its plans and its memory are not the task's changes, unless that folder is what it works on.
    return isInside(this.configDirectory, file) && !isInside(this.configDirectory, cwd) ? [] : [file];
  }
}

/** A tool or Stop hook that this misses, such as a skill's, still counts from the moment that Devam's own arrives. */
function seemsToHaveHooks({ directory, command }: AgentStart, configDirectory: string): boolean {
  const namesHooks = (file: string) => {
    const settings = readJson(file, z.looseObject({}));
    return settings?.hooks ?? settings?.enabledPlugins;
  };
  return (
    settingsFiles(directory, configDirectory).some(namesHooks) ||
    command.args.some((arg) => /^--(settings|plugin-dir)/.test(arg))
  );
}
