import { Command, CommanderError } from 'commander';
import { DevamError, hasCode, messageOf } from '../../model/errors';
import { visible } from '../../model/text';
import { shieldWords } from './arguments';
import { addApprovalCommands } from './commands/approvals';
import { addChangeCommands } from './commands/changes';
import { addChatCommands } from './commands/chat';
import { addHistoryCommands } from './commands/history';
import { addMemoryCommands } from './commands/memory';
import { addProjectCommands } from './commands/projects';
import { addReviewCommands } from './commands/review';
import { addSearchCommands } from './commands/search';
import { addSessionCommands } from './commands/sessions';
import { addInstallCommand, addMcpCommands, addServeCommand } from './commands/set-up';
import { addTaskCommands } from './commands/tasks';
import { addTidyCommands } from './commands/tidy';
import { addTransferCommands } from './commands/transfer';
import { addWebCommands } from './commands/web';
import { addWordCommands } from './commands/words';
import { exitCodes, Shell, type Installation, type Io } from './shell';

/** The commands, under the headings that `--help` lists them by. */
const groups = {
  'Work:': [addWordCommands, addSessionCommands, addApprovalCommands],
  'Tasks:': [addTaskCommands, addMemoryCommands, addSearchCommands, addTidyCommands],
  'Changes:': [addChangeCommands, addReviewCommands],
  'The record:': [addHistoryCommands, addTransferCommands, addMcpCommands],
  'Your phone:': [addWebCommands, addChatCommands],
  'Set-up:': [addInstallCommand, addServeCommand, addProjectCommands],
};

export async function runCommandLine(argv: string[], installation: Installation, io: Io): Promise<void> {
  const program = new Command('devam')
    .description('Remembers the work, not the chat: tasks, runs and diffs for Claude Code and Codex.')
    .option('--json', 'print JSON')
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError('(`devam --help` lists what there is. Put `--` before words that start with a dash.)')
    .configureOutput({
      writeOut: (text) => io.stdout.write(text),
      writeErr: (text) => shell.json || io.stderr.write(text),
    })
    .exitOverride();
  // Only by itself, so that it cannot swallow a prompt that mentions it.
  if (argv.length <= 3) program.version(installation.version);
  const shell: Shell = new Shell(installation, io, () => program.opts().json === true);
  for (const [heading, adders] of Object.entries(groups)) {
    program.commandsGroup(heading);
    for (const add of adders) add(program, shell);
  }
  program.helpCommand(true);

  // A reader that has had enough, such as `head`, is no error, and no reason for `devam serve` to end.
  io.stderr.on('error', () => undefined);
  io.stdout.on('error', (error) => {
    if (!hasCode(error, 'EPIPE')) io.exitCode = report(error, shell);
  });
  try {
    await program.parseAsync(shieldWords(argv));
  } catch (error) {
    if (!(error instanceof CommanderError)) io.exitCode = report(error, shell);
    else if (error.exitCode !== 0) {
      io.exitCode = shell.json ? report(new DevamError('bad-input', error.message), shell) : exitCodes.usage;
    }
  } finally {
    await shell.close();
  }
}

function report(error: unknown, shell: Shell): number {
  const code = error instanceof DevamError ? error.code : 'internal';
  const message = messageOf(error);
  shell.io.stderr.write(
    shell.json ? `${JSON.stringify({ error: { code, message } })}\n` : `devam: ${visible(message)}\n`,
  );
  if (code === 'no-owner') return exitCodes.noOwner;
  return code === 'bad-input' || code === 'too-large' ? exitCodes.usage : exitCodes.failed;
}
