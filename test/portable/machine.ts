import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { homeAt } from '../../src/platform/paths';
import { stopKeepers } from '../support/stop-keepers';

export const isWindows = process.platform === 'win32';
export const isWine = isWindows && 'WINEPREFIX' in process.env;
const cli = path.resolve('dist/cli.js');

export async function until(condition) {
  for (const deadline = Date.now() + 90_000; Date.now() < deadline; await sleep(100)) {
    const value = await condition();
    if (value) return value;
  }
  throw new Error(`Never happened: ${condition}`);
}

/** A person called Çağla, with a plain project folder, no PowerShell on her PATH, and an agent that npm installed. */
export function openMachine(t) {
  const root = fs.realpathSync.native(fs.mkdtempSync(path.join(os.tmpdir(), 'devam-test-')));
  const user = path.join(root, 'Çağla Öz');
  const [project, bin] = ['Shop', 'npm'].map((name) => path.join(user, name));
  for (const folder of [project, bin]) fs.mkdirSync(folder, { recursive: true });
  const home = homeAt(path.join(user, '.devam'));
  const { SystemRoot, ComSpec, PATHEXT, TEMP, WINEDEBUG } = process.env;
  const env = {
    ...(isWindows ? { SystemRoot, ComSpec, PATHEXT, TEMP, WINEDEBUG, USERPROFILE: user } : { HOME: user }),
    PATH: [bin, path.dirname(process.execPath)].join(path.delimiter),
    DEVAM_HOME: home.root,
    DEVAM_NO_START: '1',
    ACP_STATE: root,
  };
  const servers = [];

  const machine = {
    user,
    project,
    home,
    log: '',

    /** Installs a built program of this folder as npm does, behind a `.cmd` shim on Windows. */
    install(name) {
      const program = fs.readFileSync(path.join(__dirname, `${name}.js`), 'utf8');
      fs.writeFileSync(path.join(bin, isWindows ? `${name}.js` : name), `#!${process.execPath}\n${program}`, {
        mode: 0o755,
      });
      if (isWindows)
        fs.writeFileSync(path.join(bin, `${name}.cmd`), `@ECHO off\r\n"%_prog%" "%dp0%\\${name}.js" %*\r\n`);
    },

    /** Adds the project with these settings, saved as Notepad would. */
    async addProject(settings = {}, folder = project) {
      const file = path.join(user, 'settings.json');
      fs.writeFileSync(
        file,
        `\ufeff// Mine\r\n${JSON.stringify(settings, null, 2).replaceAll('\n', '\r\n')}`,
      );
      return machine.devam('project', 'add', folder, '--settings', file);
    },

    async serve() {
      const server = spawn(process.execPath, [cli, 'serve'], { cwd: user, env });
      servers.push(server);
      server.stderr.on('data', (data) => (machine.log += data));
      const [first] = await Promise.race([once(server.stdout, 'data'), once(server, 'close')]);
      assert.equal(String(first), 'ready\n', machine.log);
      return server;
    },

    async kill(server) {
      if (server.kill('SIGKILL')) await once(server, 'exit');
    },

    run: (args, { cwd = project, env: more = {} } = {}) =>
      new Promise((resolve) => {
        const done = (error, stdout, stderr) => resolve({ status: error?.code ?? 0, stdout, stderr });
        execFile(
          process.execPath,
          [cli, ...args.map(String)],
          { cwd, env: { ...env, ...more } },
          done,
        ).stdin.end();
      }),

    async devam(...args) {
      const { status, stdout, stderr } = await machine.run(['--json', ...args]);
      assert.equal(status, 0, `devam ${args.join(' ')}\n${stdout}${stderr}\n${machine.log}`);
      return JSON.parse(stdout);
    },
  };

  t.after(async () => {
    for (const server of servers) await machine.kill(server);
    await stopKeepers(home);
    // Windows keeps the folders of a process that is still ending.
    await fs.promises.rm(root, { recursive: true, force: true }).catch(() => undefined);
  });
  return machine;
}
