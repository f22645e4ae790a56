import { randomUUID } from 'node:crypto';
import { msg } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import { textOfParts } from '../../model/message';
import type { Adapter } from '../adapter';
import { Approvals } from './approvals';
import { Composer } from './composer';
import { handleHook } from './handle-hook';
import { startHookServer } from './hooks';
import { claudeCommand, endingOf, mcpForbidden, requireVersion } from './launch';
import { MessageSender } from './message-sender';
import { Monitor } from './monitor';
import { asMention } from './prompt-text';
import { PromptTracker } from './prompts';
import { writeReminder } from './reminder';
import { ToolReports } from './reports';
import { configDirectoryOf, holderOf } from './status';
import { TurnTracker } from './turns';
import { WriteReporter } from './write-reporter';

/** Claude Code's own TUI, followed through its hooks, its status file and its transcript. See docs/reference/agents.md. */
export const claudeAdapter: Adapter = async (start, host) => {
  await requireVersion(start);
  const configDirectory = configDirectoryOf(start);
  const holder = start.resume && holderOf(configDirectory, start.resume);
  if (holder) {
    throw new DevamError(
      'conflict',
      msg`This conversation is open in another Claude Code (process ${holder}). Quit that one, then continue.`,
    );
  }

  const id = start.resume ?? randomUUID();
  const prompts = new PromptTracker(host);
  const writes = new WriteReporter(host.evidence, configDirectory, start);
  const turns = new TurnTracker({ host, prompts, writes });
  const approvals = new Approvals(host, writes);
  const parts = { host, prompts, turns, writes, approvals };
  const monitor = new Monitor({ id, configDirectory }, parts);
  const composer = new Composer(host.terminal, monitor, prompts);
  const sender = new MessageSender({ ...parts, composer, monitor });
  const reports = new ToolReports();
  if (start.resume) reports.loadTasks(configDirectory, start.resume);
  writeReminder(start.scratch);
  const server = await startHookServer(
    (hook, abandoned) => handleHook(hook, abandoned, { ...parts, start, monitor, reports }),
    host.log,
  );

  try {
    return {
      command: claudeCommand(start, id, server, 'with-mcp'),
      started: () => monitor.start(),
      busy: () => sender.interrupting,
      obstacle: () => composer.obstacle(),
      send: (parts) => sender.deliver(textOfParts(parts, asMention)),
      interrupt: () => sender.interrupt(),
      answer(approvalId, answer) {
        // The terminal may have answered since the last look.
        monitor.poll();
        approvals.answer(approvalId, answer);
      },
      fallback(screen) {
        if (monitor.hasBeenReady || monitor.lacksMcp || !mcpForbidden(screen)) return undefined;
        monitor.lacksMcp = true;
        return claudeCommand(start, id, server, 'without-mcp');
      },
      ending: (exitCode, screen) => endingOf(exitCode, screen, monitor.hasBeenReady),
      close() {
        monitor.stop();
        sender.close();
        prompts.abandon();
        return server.close();
      },
    };
  } catch (error) {
    await server.close();
    throw error;
  }
};
