import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { codeServer, parts, root } from './parts';

interface Opening {
  folder: string;
  environment: NodeJS.ProcessEnv;
  /** Where the editor keeps its settings and extensions. */
  profile: string;
  /** VS Code keys workspace storage by the server's port, so it stays the same from one start to the next. */
  port: string;
}

/** Opens `folder` in desktop VS Code, with this checkout as the extension. Returns its exit status. */
export function openDesktop(code: string, folder: string): number {
  const command = [code, '--new-window', `--extensionDevelopmentPath=${root}`, folder];
  // On Windows `code` is a batch file, which only a shell can start.
  const shell = process.platform === 'win32';
  const [file = '', ...args] = shell ? command.map((part) => `"${part}"`) : command;
  return spawnSync(file, args, { stdio: 'inherit', shell }).status ?? 1;
}

/** Serves VS Code on loopback with devam.vsix installed, and prints its address and password. Resolves when it ends. */
export function serveEditor({ folder, environment, profile, port }: Opening): Promise<number> {
  parts['code-server'].install();
  const password = randomBytes(12).toString('base64url');
  const env = { ...environment, PASSWORD: password, EXTENSIONS_GALLERY: '{}' };
  const base = [
    codeServer.entry,
    `--config=${path.join(profile, 'config.yaml')}`,
    `--user-data-dir=${path.join(profile, 'data')}`,
    `--extensions-dir=${path.join(profile, 'extensions')}`,
  ];
  execFileSync(codeServer.node, [...base, '--force', '--install-extension', path.join(root, 'devam.vsix')], {
    env,
  });

  const flags = ['--auth=password', '--disable-telemetry', '--disable-update-check', '--disable-proxy'];
  const server = spawn(codeServer.node, [...base, ...flags, `--bind-addr=127.0.0.1:${port}`], {
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  createInterface(server.stdout).on('line', (line) => {
    const address = /listening on (http:\/\/127\.0\.0\.1:\d+)/.exec(line)?.[1];
    if (!address) return;
    console.log(`\nDevam is at  ${address}/?folder=${encodeURIComponent(folder)}`);
    console.log(`Password     ${password}\n\nCtrl-C stops the editor.`);
  });
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => server.kill(signal));
  return new Promise((resolve) => server.on('exit', (status) => resolve(status ?? 0)));
}
