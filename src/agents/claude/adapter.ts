import { randomUUID } from 'node:crypto';
import { msg } from '../../i18n/phrase';
import { DevamError, messageOf } from '../../model/errors';
import type { Adapter } from '../adapter';
import { Approvals } from './approvals';
import { Composer } from './composer';
import { handleHook } from './handle-hook';
import { startHookServer } from './hooks';
import { claudeCommand, endingOf, mcpForbidden, requireVersion } from './launch';
import { MessageSender } from './message-sender';
import { Monitor } from './monitor';
import { OptionSync } from './options';
import { PromptTracker } from './prompts';
import { writeReminder } from './reminder';
import { ToolReports } from './reports';
import { configDirectoryOf, holderOf } from './status';
import { StatusLine } from './status-line';
import { TurnTracker } from './turns';
import { WriteReporter } from './write-reporter';

/** Claude Code's own TUI, followed through its hooks, its status file and its transcript. See docs/reference/agents.md. */
export const claudeAdapter: Adapter = async (start, host) => {
  // This takes less time than Claude Code's own start, which need not wait for it.
  requireVersion(start).catch((error: unknown) => host.end({ reason: 'failed', detail: messageOf(error) }));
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
  const statusLine = new StatusLine(start.scratch, start.resume ? undefined : id);
  const turns = new TurnTracker({ host, prompts, writes, statusLine });
  const approvals = new Approvals(host, writes);
  const parts = { host, prompts, turns, writes, approvals, statusLine };
  const monitor = new Monitor({ id, configDirectory }, parts);
  const composer = new Composer(host.terminal, monitor, prompts);
  const sender = new MessageSender({ ...parts, composer, monitor });
  const reports = new ToolReports();
  if (start.resume) reports.loadTasks(configDirectory, start.resume);
  writeReminder(start.scratch);
  const command = () => {
    const { id, isSaved } = monitor.current;
    const now = {
      ...start,
      options: options.current,
      resume: isSaved || id === start.resume ? id : undefined,
    };
    return claudeCommand(now, id, server, monitor.lacksMcp ? 'without-mcp' : 'with-mcp');
  };
  const options: OptionSync = new OptionSync(start.options, {
    host,
    isFree: () => monitor.activity === 'idle' && monitor.resting && !sender.isBusy && !composer.obstacle(),
    hasBackgroundJobs: () => writes.hasBackgroundJobs,
    restart() {
      monitor.restarting();
      return host.restart(command());
    },
  });
  const server = await startHookServer(
    (hook, abandoned) => handleHook(hook, abandoned, { ...parts, start, monitor, reports, options }),
    host.log,
  );

  try {
    return {
      command: command(),
      started: () => monitor.start(),
      busy: () => sender.isBusy || ((options.isChanging || !monitor.hasBeenReady) && !turns.open),
      obstacle: () => composer.obstacle() ?? (turns.open ? undefined : options.obstacle()),
      send: (parts) => sender.deliver(parts, 'resting'),
      steer: (parts) => sender.deliver(parts, 'steerable'),
      configure: (next) => options.configure(next),
      interrupt: () => sender.interrupt(),
      answer(approvalId, answer) {
        // The terminal may have answered since the last look.
        monitor.poll();
        approvals.answer(approvalId, answer);
      },
      fallback(screen) {
        if (monitor.hasBeenReady || monitor.lacksMcp || !mcpForbidden(screen)) return undefined;
        monitor.lacksMcp = true;
        return command();
      },
      ending: (exitCode, screen) => endingOf(exitCode, screen, monitor.hasBeenReady),
      close() {
        monitor.stop();
        options.close();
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
