import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentHost, AgentStart } from '../adapter';
import type { Approvals } from './approvals';
import { readingTools } from './command';
import { failureOf } from './failure';
import type { Hook, HookReply } from './hook';
import type { Monitor } from './monitor';
import type { Turns } from './turns';

/** The transcript is written in batches, a tenth of a second apart. A turn's usage is not worth a longer wait. */
const transcriptLagMs = 1000;
const transcriptPollMs = 25;

interface Parts {
  start: AgentStart;
  host: AgentHost;
  monitor: Monitor;
  turns: Turns;
  approvals: Approvals;
}

/** Acts on one hook. The agent stands still until this resolves, which is what makes checkpoints exact. */
export async function answerHook(hook: Hook, abandoned: AbortSignal, parts: Parts): Promise<HookReply> {
  parts.monitor.heard(hook);
  try {
    return await act(hook, abandoned, parts);
  } finally {
    parts.monitor.look();
  }
}

async function act(hook: Hook, abandoned: AbortSignal, parts: Parts): Promise<HookReply> {
  const { start, host, monitor, turns, approvals } = parts;
  switch (hook.hook_event_name) {
    case 'UserPromptSubmit': {
      const { note } = await turns.prompted(hook.prompt);
      // News is handed out once, so not to a prompt that was cancelled while it was held.
      if (abandoned.aborted) return undefined;
      const additionalContext = [host.takeNews(), note].filter(Boolean).join('\n\n');
      return additionalContext ? { additionalContext } : undefined;
    }
    case 'PreToolUse':
      // Work also starts with no prompt: a queued message, a background agent, a Stop hook that objects.
      await turns.begin();
      approvals.announced(hook);
      if (!start.readOnly || reads(hook.tool_name, start)) return undefined;
      return { permissionDecision: 'deny', permissionDecisionReason: 'This is a read-only review.' };
    case 'PermissionRequest':
      return approvals.ask(hook, hook.cwd ?? start.directory, abandoned);
    case 'PostToolUse':
    case 'PostToolUseFailure':
      approvals.ran(hook.tool_use_id);
      return undefined;
    case 'Stop':
      // A subagent is still changing files. Its report will wake the agent, whose next Stop is the turn's end.
      if (hook.background_tasks?.some(({ type, status }) => type === 'subagent' && status === 'running')) {
        return undefined;
      }
      await turns.finish({ state: 'completed', answer: hook.last_assistant_message }, async () => {
        for (const end = Date.now() + transcriptLagMs; !turns.concluded && Date.now() < end;) {
          await sleep(transcriptPollMs);
          monitor.look();
        }
      });
      return undefined;
    case 'StopFailure':
      await turns.finish({ state: 'failed', failure: failureOf(hook.error, hook.last_assistant_message) });
      return undefined;
  }
}

function reads(tool: string, { mcpServers }: AgentStart): boolean {
  const given = Object.keys(mcpServers).some((name) => tool.startsWith(`mcp__${name}__`));
  return given || readingTools.includes(tool);
}
