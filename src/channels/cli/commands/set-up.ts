import tab from '@bomb.sh/tab/commander';
import type { Command } from 'commander';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import which from 'which';
import { DevamError } from '../../../model/errors';

import type { Shell } from '../shell';

/** Each takes `--install-extension`. The first that is on PATH is used. */
const editors = ['code', 'code-insiders', 'cursor', 'windsurf', 'codium', 'code-server'];

export function addInstallCommand(program: Command, shell: Shell): void {
  const { t } = shell;
  program
    .command('install')
    .description(t`put the Devam extension into VS Code`)
    .option('--editor <command>', t`the editor's command (default: the first of ${editors.join(', ')})`)
    .action((options: { editor?: string }) => {
      const { vsix } = shell.installation;
      if (!fs.existsSync(vsix)) {
        throw new DevamError(
          'not-found',
          t`${vsix} is not there. In a checkout, \`npm run package\` makes it.`,
        );
      }
      const names = options.editor === undefined ? editors : [options.editor];
      const editor = names.map((name) => which.sync(name, { nothrow: true })).find((found) => found !== null);
      if (!editor) {
        throw new DevamError(
          'not-found',
          t`No editor was found on PATH (${names.join(', ')}). Name it with --editor, or choose "Extensions: Install from VSIX" there and pick ${vsix}.`,
        );
      }

      // On Windows `code` is a batch file, which only a shell can start.
      const viaShell = process.platform === 'win32';
      const [file = '', ...args] = [editor, '--install-extension', vsix, '--force'].map((part) =>
        viaShell ? `"${part}"` : part,
      );
      const { status } = spawnSync(file, args, { shell: viaShell, stdio: ['ignore', 2, 2] });
      if (status !== 0)
        throw new DevamError(
          'launch-failed',
          t`${editor} could not install ${vsix}. Its own message is above.`,
        );
      shell.print({ editor, vsix }, () => t`Installed. Open a repository and run "Devam: New Task".`);
    });
}

export function addServeCommand(program: Command, shell: Shell): void {
  const { t } = shell;
  program
    .command('serve')
    .description(t`keep Devam running with no window open; agents start with this environment`)
    .option('--stop', t`end the one that another command started in the background; agents run on`)
    .action(async (options: { stop?: boolean }) => {
      const { env } = shell.io;
      const inBackground = Boolean(env.DEVAM_BACKGROUND);
      // One that is started by hand takes the place of one in the background.
      const stopped = !inBackground && ((await shell.installation.background?.stop()) ?? false);
      delete env.DEVAM_BACKGROUND;
      if (options.stop) {
        shell.print({ stopped }, () => (stopped ? t`Stopped.` : t`Devam is not running in the background.`));
        return;
      }

      const stop = new AbortController();
      for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => stop.abort());
      const say = (line: string) => shell.warn(`${new Date().toISOString()} ${line}`);
      await shell.installation.serve({
        log: { info: say, warn: say },
        onReady: () => shell.io.stdout.write(shell.json ? '{"status":"ready"}\n' : 'ready\n'),
        signal: stop.signal,
        inBackground,
      });
      // Whatever a request still waits for must not keep a stopped server alive.
      process.exit();
    });
}

/** Add it last, since it completes the commands that are there. */
export function addCompletionCommand(program: Command, { t }: Shell): void {
  tab(program, { completionCommandName: 'completion' });
  const command = program.commands.find((each) => each.name() === 'completion');
  command?.description(t`print the script that completes devam's commands in bash, zsh or fish`);
}

export function addMcpCommands(program: Command, shell: Shell): void {
  const { t } = shell;
  program
    .command('mcp')
    .description(t`serve this project's record to an MCP client, on standard input and output`)
    .action(async () => {
      const { serveMcp } = await import('../../mcp/serve-mcp');
      serveMcp(shell.installation, { directory: shell.io.cwd() });
    });
}
