// Opens the packaged extension in VS Code: the desktop one if `code` is on PATH, else code-server on loopback.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { messageOf } from '../src/model/errors';
import { cache, codeServer, onPath, parts, root } from './parts';

const folder = path.resolve(process.env.INIT_CWD ?? '.', process.argv[2] ?? '.');

/** VS Code keys workspace storage by the server's port, so the port stays the same from one start to the next. */
const port = process.env.PORT ?? '8417';

function openDesktop(): void {
  const args = ['--new-window', `--extensionDevelopmentPath=${root}`, folder];
  // On Windows `code` is a batch file, which only a shell can start.
  const shell = process.platform === 'win32';
  const { status } = spawnSync('code', shell ? args.map((arg) => `"${arg}"`) : args, {
    stdio: 'inherit',
    shell,
  });
  process.exitCode = status ?? 1;
}

function serve(): void {
  parts['code-server'].install();
  const profile = (name: string) => path.join(cache, 'start', name);
  const password = randomBytes(12).toString('base64url');
  const env = { ...process.env, PASSWORD: password, EXTENSIONS_GALLERY: '{}' };
  const base = [
    codeServer.entry,
    `--config=${profile('config.yaml')}`,
    `--user-data-dir=${profile('data')}`,
    `--extensions-dir=${profile('extensions')}`,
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
  server.on('exit', (status) => (process.exitCode = status ?? 0));
}

try {
  if (onPath('code')) openDesktop();
  else serve();
} catch (error) {
  console.error(`No editor could be started. ${messageOf(error)}`);
  console.error("Put VS Code's `code` or micromamba on PATH, or install devam.vsix in your editor.");
  process.exitCode = 1;
}
