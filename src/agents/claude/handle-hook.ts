import type { AgentReport } from '../../model/memory';
import type { AgentHost, AgentStart } from '../adapter';
import { waitUntil } from '../paste';
import type { Approvals } from './approvals';
import type { Hook, HookReply } from './hooks';
import { readingTools } from './launch';
import type { Monitor } from './monitor';
import type { OptionSync } from './options';
import type { PromptTracker } from './prompts';
import { writeReminder } from './reminder';
import { summaryReport, type ToolReports } from './reports';
import { failureOf } from './transcript';
import type { TurnTracker } from './turns';
import type { WriteReporter } from './write-reporter';

/** The transcript is written in batches, a tenth of a second apart, or much later on a busy machine. */
const transcriptLagMs = 3000;

/** Background work that is a model's. Its report wakes the agent, whose next Stop is the turn's end. */
const backgroundAgents = ['subagent', 'workflow', 'teammate'];

interface Parts {
  start: AgentStart;
  host: AgentHost;
  monitor: Monitor;
  prompts: PromptTracker;
  turns: TurnTracker;
  writes: WriteReporter;
  approvals: Approvals;
  reports: ToolReports;
  options: OptionSync;
}

/** Acts on one hook. The agent stands still until this resolves, which is what makes checkpoints exact. */
export async function handleHook(hook: Hook, abandoned: AbortSignal, parts: Parts): Promise<HookReply> {
  const since = parts.writes.hooksStartTime();
  parts.monitor.noteHook(hook);
  if (!hook.agent_id) parts.options.noteMode(hook.permission_mode);
  try {
    // A subagent may work in a worktree of its own, which the task does not follow.
    if (hook.cwd && !hook.agent_id) await parts.host.evidence.movedTo(hook.cwd);
    return await dispatchHook(hook, since, abandoned, parts);
  } finally {
    parts.monitor.poll();
  }
}

async function dispatchHook(
  hook: Hook,
  since: number,
  abandoned: AbortSignal,
  parts: Parts,
): Promise<HookReply> {
  const { start, host, monitor, prompts, turns, writes, approvals, reports } = parts;
  const report = (report: AgentReport | undefined) => {
    // A subagent's plans are its own, but its checks are of the task's files.
    if (report && (!hook.agent_id || report.kind === 'check')) host.signal({ type: 'report', report });
  };
  const transcriptCaughtUp = async () => {
    await waitUntil(() => {
      monitor.poll();
      return turns.concluded;
    }, transcriptLagMs);
  };

  switch (hook.hook_event_name) {
    case 'UserPromptSubmit': {
      await turns.prompted(hook.prompt);
      // News is handed out once, so not to a prompt that was cancelled while it was held.
      const additionalContext = abandoned.aborted ? '' : prompts.takeContext();
      return additionalContext ? { additionalContext } : undefined;
    }
    case 'PreToolUse':
      // Work also starts with no prompt: a queued message, a background agent, a Stop hook that objects.
      await turns.working();
      approvals.announced(hook);
      if (start.readOnly && !isReadOnlyTool(hook.tool_name, start)) {
        return { permissionDecision: 'deny', permissionDecisionReason: 'This is a read-only review.' };
      }
      await writes.toolBegan(hook, since);
      return undefined;
    case 'PermissionRequest':
      return approvals.ask(hook, hook.cwd ?? start.directory, abandoned);
    case 'PostToolUse':
    case 'PostToolUseFailure':
      approvals.ran(hook.tool_use_id);
      report(
        hook.hook_event_name === 'PostToolUse'
          ? reports.succeeded(hook.tool_name, hook.tool_input, hook.tool_response)
          : reports.failed(hook.tool_name, hook.tool_input, hook.error ?? ''),
      );
      await writes.toolEnded(hook, since);
      return undefined;
    case 'PostToolBatch':
      await Promise.all(hook.tool_calls.map(({ tool_use_id }) => writes.callOver(tool_use_id)));
      return undefined;
    // One of these comes before each SessionStart that prints the reminder.
    case 'PreCompact':
    case 'SessionEnd':
      await turns.commandBegan();
      writeReminder(start.scratch, hook.agent_id ? undefined : host.reminder());
      return undefined;
    case 'PostCompact':
      if (hook.compact_summary) report(summaryReport(hook.compact_summary));
      return undefined;
    case 'Stop': {
      const running = hook.background_tasks?.filter(({ status }) => status === 'running') ?? [];
      await writes.jobsEnded((job) => !running.some(({ id }) => id === job));
      if (running.some(({ type = '' }) => backgroundAgents.includes(type))) await turns.working();
      else
        await turns.stop(
          { state: 'completed', answer: hook.last_assistant_message },
          since,
          transcriptCaughtUp,
        );
      return undefined;
    }
    case 'StopFailure': {
      const failure = failureOf(hook.error, hook.last_assistant_message);
      await turns.stop({ state: 'failed', failure }, since, transcriptCaughtUp);
      return undefined;
    }
  }
}

function isReadOnlyTool(tool: string, { mcpServers }: AgentStart): boolean {
  const given = Object.keys(mcpServers).some((name) => tool.startsWith(`mcp__${name}__`));
  return given || readingTools.includes(tool);
}
