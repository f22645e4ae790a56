import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import type { ExtensionContext } from 'vscode';
import { hasCode } from '../../model/errors';
import { realPath } from '../../platform/paths';
import type { Services } from '../services';
import { t } from '../ui/labels';
import { confirm, toast } from '../ui/notifications';

const isWindows = process.platform === 'win32';

/** Tells Devam's launcher from another program of the same name. */
const signature = 'Written by the Devam extension, which keeps it up to date.';

export async function installCommandLine({ context }: Services): Promise<void> {
  const onPath = (file: string) =>
    (process.env.PATH ?? '')
      .split(path.delimiter)
      .some((folder) => realPath(folder) === realPath(path.dirname(file)));
  const file = launcherPaths().find(onPath) ?? launcherPaths()[0];
  const existing = await read(file);
  if (existing !== undefined && !existing.includes(signature)) {
    const detail = t`Devam did not write it. It will be kept as ${`${file}.old`}.`;
    await confirm(t`Replace ${file}?`, detail, t`Replace`);
    await fs.rename(file, `${file}.old`);
  }
  await fs.mkdir(path.dirname(file), { recursive: true });
  await fs.writeFile(file, launcher(context), { mode: 0o755 });

  if (onPath(file)) {
    toast('info', t`Installed ${file}. Try “devam --help” in a terminal.`);
    return;
  }
  const folder = path.dirname(file);
  context.environmentVariableCollection.append('PATH', path.delimiter + folder);
  toast(
    'info',
    t`Installed ${file}. New terminals in this window find it; for others, add ${folder} to your PATH.`,
  );
}

/** An update moves the extension, and may move the editor's own Node, so each start points the launcher at them. */
export async function refreshLauncher(context: ExtensionContext): Promise<void> {
  for (const file of launcherPaths()) {
    const existing = await read(file);
    if (existing?.includes(signature) && existing !== launcher(context))
      await fs.writeFile(file, launcher(context));
  }
}

/** Where a user may put a program without an administrator, best first. */
function launcherPaths(): [string, ...string[]] {
  const at = (...parts: string[]) => path.join(os.homedir(), ...parts);
  return isWindows
    ? [at('AppData', 'Local', 'Microsoft', 'WindowsApps', 'devam.cmd')]
    : [at('.local', 'bin', 'devam'), at('bin', 'devam')];
}

/** The editor's executable is the Node that runs the command line. */
function launcher(context: ExtensionContext): string {
  const command = [process.execPath, context.asAbsolutePath(path.join('dist', 'cli.js'))];
  if (isWindows) {
    const quoted = command.map((part) => `"${part.replaceAll('%', '%%')}"`).join(' ');
    // cmd.exe reads each line in the console's code page, which would garble a path under a name such as Çağla.
    const naming = /\P{ASCII}/u.test(quoted)
      ? [
          `for /f "tokens=2 delims=:." %%p in ('chcp') do set devamPage=%%p`,
          'chcp 65001 >nul',
          `set devam=${quoted}`,
          'chcp %devamPage% >nul',
        ]
      : [`set devam=${quoted}`];
    const lines = [
      '@echo off',
      `rem ${signature}`,
      'setlocal',
      'set ELECTRON_RUN_AS_NODE=1',
      ...naming,
      '%devam% %*',
    ];
    return `${lines.join('\r\n')}\r\n`;
  }
  const quoted = command.map((part) => `'${part.replaceAll("'", `'\\''`)}'`).join(' ');
  return `#!/bin/sh\n# ${signature}\nELECTRON_RUN_AS_NODE=1 exec ${quoted} "$@"\n`;
}

function read(file: string): Promise<string | undefined> {
  return fs.readFile(file, 'utf8').catch((error: unknown) => {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
    throw error;
  });
}
