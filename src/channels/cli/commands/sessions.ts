import type { Command } from 'commander';
import { DevamError } from '../../../model/errors';
import { plural } from '../../../model/text';
import { runOption, taskArgument } from '../arguments';
import { attachHere } from '../attach-here';
import { taskLine } from '../format';
import type { Shell } from '../shell';

export function addSessionCommands(program: Command, shell: Shell): void {
  program
    .command('wait')
    .description('return once the task has nothing starting, working or about to be delivered')
    .addArgument(taskArgument())
    .action(async (task: number) => {
      const summary = await shell.call('task.wait', { task });
      shell.print(summary, () => taskLine(summary));
    });

  program
    .command('stop')
    .description("end a task's live sessions")
    .addArgument(taskArgument())
    .addOption(runOption('all of them'))
    .action(async (task: number, { run }: { run?: number }) => {
      const stopped = await shell.call('run.stop', { task, run });
      shell.print({ task, stopped }, () =>
        stopped > 0 ? `Stopped ${plural(stopped, 'session')}.` : `#${task} had no live session.`,
      );
    });

  program
    .command('attach')
    .description("use a live run's terminal here; Ctrl-] leaves it running and comes back")
    .addArgument(taskArgument())
    .addOption(runOption())
    .action(async (task: number, { run }: { run?: number }) => {
      const terminal = await shell.call('run.terminal', { task, run });
      if (!terminal)
        throw new DevamError(
          'conflict',
          `#${task} has no live session. \`devam say "continue #${task}"\` resumes it.`,
        );
      if (!shell.io.stdin.isTTY || !shell.io.stdout.isTTY)
        throw new DevamError('bad-input', '`devam attach` needs a terminal.');
      await shell.call('task.seen', { task, run });
      const outcome = await attachHere(terminal.address);
      shell.print({ task, outcome }, () =>
        outcome === 'ended' ? 'The session has ended.' : 'Detached. The agent runs on.',
      );
    });
}
