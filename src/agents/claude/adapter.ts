import { randomUUID } from 'node:crypto';
import { DevamError } from '../../model/errors';
import type { Adapter } from '../adapter';
import { answerHook } from './answer-hook';
import { Approvals } from './approvals';
import { claudeCommand } from './command';
import { Composer } from './composer';
import { Courier } from './courier';
import { endingOf } from './ending';
import { startHookServer } from './hook-server';
import { Monitor } from './monitor';
import { configDirectoryOf, holderOf } from './status-file';
import { Turns } from './turns';

/** Claude Code's own TUI, followed through its hooks, its status file and its transcript. See docs/claude-code.md. */
export const claudeAdapter: Adapter = async (start, host) => {
  const configDirectory = configDirectoryOf(start);
  const holder = start.resume && holderOf(configDirectory, start.resume);
  if (holder) {
    throw new DevamError(
      'conflict',
      `This conversation is open in another Claude Code (process ${holder}). Quit that one, then continue.`,
    );
  }

  const id = start.resume ?? randomUUID();
  const turns = new Turns(host);
  const approvals = new Approvals(host);
  const monitor = new Monitor({ id, configDirectory }, { host, turns, approvals });
  const composer = new Composer(host.terminal, monitor, turns);
  const courier = new Courier({ terminal: host.terminal, composer, monitor, turns });
  const server = await startHookServer(
    (hook, abandoned) => answerHook(hook, abandoned, { start, host, monitor, turns, approvals }),
    host.log,
  );

  try {
    return {
      command: claudeCommand(start, id, server),
      started: () => monitor.start(),
      obstacle: () => composer.obstacle(),
      deliver: (text) => courier.deliver(text),
      interrupt: () => courier.interrupt(),
      answer(approvalId, answer) {
        // The terminal may have answered since the last look.
        monitor.look();
        return Promise.resolve().then(() => approvals.answer(approvalId, answer));
      },
      ending: (exitCode, screen) => endingOf(exitCode, screen, monitor.hasBeenReady),
      close() {
        monitor.stop();
        courier.close();
        return server.close();
      },
    };
  } catch (error) {
    await server.close();
    throw error;
  }
};
