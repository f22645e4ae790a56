import { Command, CommanderError } from 'commander';
import { msg } from '../../i18n/phrase';
import { DevamError, hasCode } from '../../model/errors';
import { shieldWords } from './arguments';
import { addAgentCommands } from './commands/agents';
import { addApprovalCommands } from './commands/approvals';
import { addBacklogCommands } from './commands/backlog';
import { addChangeCommands } from './commands/changes';
import { addChatCommands } from './commands/chat';
import { addCheckCommands } from './commands/checks';
import { addForgeCommands } from './commands/forge';
import { addHistoryCommands } from './commands/history';
import { addMemoryCommands } from './commands/memory';
import { addProjectCommands } from './commands/projects';
import { addReviewCommands } from './commands/review';
import { addRunOptionCommands } from './commands/run-options';
import { addSayCommands } from './commands/say';
import { addSearchCommands } from './commands/search';
import { addSessionCommands } from './commands/sessions';
import { addCompletionCommand, addInstallCommand, addMcpCommands, addServeCommand } from './commands/set-up';
import { addTaskCommands } from './commands/tasks';
import { addTidyCommands } from './commands/tidy';
import { addTransferCommands } from './commands/transfer';
import { addWebCommands } from './commands/web';
import { addWordCommands } from './commands/words';
import { exitCodes, Shell, type Installation, type Io } from './shell';

/** The commands, under the headings that `--help` lists them by. */
const groups = [
  [
    msg`Work:`,
    [
      addAgentCommands,
      addWordCommands,
      addSayCommands,
      addSessionCommands,
      addRunOptionCommands,
      addApprovalCommands,
    ],
  ],
  [msg`Tasks:`, [addTaskCommands, addBacklogCommands, addMemoryCommands, addSearchCommands, addTidyCommands]],
  [msg`Changes:`, [addChangeCommands, addCheckCommands, addReviewCommands, addForgeCommands]],
  [msg`The record:`, [addHistoryCommands, addTransferCommands, addMcpCommands]],
  [msg`Your phone:`, [addWebCommands, addChatCommands]],
  [msg`Set-up:`, [addInstallCommand, addServeCommand, addProjectCommands, addCompletionCommand]],
] as const;

/** What Commander itself writes in a help page. */
const helpPhrases = [
  msg`Usage:`,
  msg`Arguments:`,
  msg`Options:`,
  msg`Global Options:`,
  msg`Commands:`,
  msg`display help for command`,
  msg`output the version number`,
];

export async function runCommandLine(argv: string[], installation: Installation, io: Io): Promise<void> {
  const program = new Command('devam');
  const shell = new Shell(installation, io, () => program.opts().json === true);
  const { t } = shell;
  const translateHelp = (text: string) => t(helpPhrases.find((phrase) => String(phrase) === text) ?? text);
  program
    .description(t`Remembers the work, not the chat: tasks, runs and diffs for Claude Code and Codex.`)
    .option('--json', t`print JSON`)
    .configureHelp({
      showGlobalOptions: true,
      styleTitle: translateHelp,
      styleDescriptionText: translateHelp,
    })
    .configureOutput({
      writeOut: (text) => io.stdout.write(text),
      writeErr: (text) => shell.json || io.stderr.write(text),
      outputError: () => undefined,
    })
    .exitOverride();
  // Only by itself, so that it cannot swallow a prompt that mentions it.
  if (argv.length <= 3) program.version(installation.version);
  for (const [heading, adders] of groups) {
    program.commandsGroup(t(heading));
    for (const add of adders) add(program, shell);
  }
  program.helpCommand(true);

  // A reader that closes the pipe early, such as `head`, is no error, and must not end `devam serve`.
  io.stderr.on('error', () => undefined);
  io.stdout.on('error', (error) => {
    if (!hasCode(error, 'EPIPE')) io.exitCode = shell.report(error);
  });
  try {
    await program.parseAsync(shieldWords(argv));
  } catch (error) {
    io.exitCode = error instanceof CommanderError ? reportUsage(error, shell) : shell.report(error);
  } finally {
    await shell.close();
  }
}

function reportUsage(error: CommanderError, shell: Shell): number {
  const { t } = shell;
  if (error.exitCode === 0) return 0;
  if (shell.json) return shell.report(new DevamError('bad-input', error.message));
  if (error.code === 'commander.help') return exitCodes.usage;

  const [problem = '', hint = ''] = error.message.split('\n');
  const [name = '', other = ''] = problem.match(/'[^']*'/g) ?? [];
  const similar = /Did you mean (?:one of )?(.*)\?/.exec(hint)?.[1];
  const problems: Record<string, string> = {
    'commander.unknownCommand': t`error: unknown command ${name}`,
    'commander.unknownOption': t`error: unknown option ${name}`,
    'commander.missingArgument': t`error: missing required argument ${name}`,
    'commander.optionMissingArgument': t`error: option ${name} argument missing`,
    'commander.conflictingOption': t`error: option ${name} cannot be used with option ${other}`,
    'commander.excessArguments': t`error: too many arguments`,
  };
  shell.warn(
    problems[error.code] ?? problem,
    ...(similar ? [t`(Did you mean ${similar}?)`] : []),
    t`(\`devam --help\` lists what there is. Put \`--\` before words that start with a dash.)`,
  );
  return exitCodes.usage;
}
