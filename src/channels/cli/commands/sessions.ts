import { Option, type Command } from 'commander';
import { counted } from '../../../i18n/phrase';
import { DevamError } from '../../../model/errors';
import { newId } from '../../../platform/ids';
import { runOption, taskArgument, readWords } from '../arguments';
import { attachHere } from '../attach-here';
import { printSent, taskLine, unsentLine } from '../format';
import type { Shell } from '../shell';

type MessageFlags = Partial<Record<'send' | 'edit' | 'drop' | 'move' | 'before' | 'text', string>> & {
  now?: boolean;
};

export function addSessionCommands(program: Command, shell: Shell): void {
  const { t } = shell;
  const unsentOf = async (task: number) => {
    const { runs } = await shell.call('task.show', { task });
    const all = runs.flatMap(({ number, messages }) => messages.map((each) => ({ ...each, run: number })));
    return all.filter(({ state }) => state === 'queued' || state === 'held');
  };

  program
    .command('wait')
    .description(t`return once the task has nothing queued, working, being checked or about to be delivered`)
    .addArgument(taskArgument(t))
    .action(async (task: number) => {
      const summary = await shell.call('task.wait', { task });
      shell.print(summary, () => taskLine(summary, t));
    });

  program
    .command('stop')
    .description(t`end a task's live sessions, and hold their queued messages`)
    .addArgument(taskArgument(t))
    .addOption(runOption(t, t`a run of the task (default: all of them)`))
    .action(async (task: number, { run }: { run?: number }) => {
      const stopped = await shell.call('run.stop', { task, run });
      const waits = stopped === 0 && (await shell.call('task.summary', { task })).waiting;
      shell.print({ task, stopped }, () => {
        if (stopped > 0) return t`Stopped ${counted(stopped, 'session')}.`;
        return waits ? t`#${task} will not start by itself.` : t`#${task} had no live session.`;
      });
      const held = (await unsentOf(task)).filter(({ state }) => state === 'held');
      if (held.length > 0)
        shell.warn(t`${counted(held.length, 'message')} held: see \`devam messages ${task}\`.`);
    });

  program
    .command('messages')
    .description(t`list a task's queued and held messages, or send, edit, move or drop one`)
    .addArgument(taskArgument(t))
    .addOption(
      new Option('--send <id>', t`send a held message, or change a queued one in its place`).conflicts([
        'edit',
        'drop',
        'move',
      ]),
    )
    .option('--now', t`with --send: into the running turn`)
    .option('--move <id>', t`put a queued message last, or before the one of --before`)
    .option('--before <id>', t`the message that it goes before`)
    .addOption(new Option('--edit <id>', t`give it the words of --text, and hold it`).conflicts('drop'))
    .addOption(new Option('--drop <id>', t`cancel it`).conflicts('text'))
    .option('--text <words>', t`new words for --send or --edit, or - to read them from standard input`)
    .action(async (task: number, options: MessageFlags) => {
      const { send, edit, drop, move, before, now } = options;
      if ((now && !send) || (before && !move))
        throw new DevamError('bad-input', t`--now needs --send, and --before needs --move.`);
      const text = options.text === undefined ? undefined : await readWords([options.text], shell.io.stdin);
      if (send)
        return printSent(
          shell,
          await shell.call('message.send', { id: newId(), task, message: send, text, now }),
        );
      if ((edit === undefined) !== (text === undefined))
        throw new DevamError('bad-input', t`--edit needs --text, and --text needs --edit or --send.`);
      if (edit && text !== undefined) await shell.call('message.edit', { task, message: edit, text });
      if (move) await shell.call('message.move', { task, message: move, before });
      if (drop) await shell.call('message.cancel', { task, message: drop });
      shell.printList(await unsentOf(task), unsentLine, t`#${task} has no queued or held message.`);
    });

  program
    .command('attach')
    .description(t`use a run's terminal or conversation here; Ctrl-] leaves it running and comes back`)
    .addArgument(taskArgument(t))
    .addOption(runOption(t))
    .action(async (task: number, { run }: { run?: number }) => {
      const { runs, currentRun } = await shell.call('task.summary', { task });
      const named = runs.find(({ number }) => number === (run ?? currentRun));
      const outcome = named?.conversation
        ? await (await import('../attach-conversation')).attachConversation(shell, task, named)
        : await attachTerminal(shell, task, run);
      shell.print({ task, outcome }, () =>
        outcome === 'ended' ? t`The session has ended.` : t`Detached. The agent runs on.`,
      );
    });
}

async function attachTerminal(shell: Shell, task: number, run: number | undefined) {
  const { t, io } = shell;
  const terminal = await shell.call('run.terminal', { task, run });
  if (!terminal)
    throw new DevamError(
      'conflict',
      t`#${task} has no live session. \`devam say "continue #${task}"\` resumes it.`,
    );
  if (!io.stdin.isTTY || !io.stdout.isTTY)
    throw new DevamError('bad-input', t`\`devam attach\` needs a terminal.`);
  await shell.call('task.seen', { task, run });
  return attachHere(terminal.address);
}
