import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { Client } from '../../src/contract/client';
import { connect } from '../../src/contract/connect';
import { homeAt } from '../../src/platform/paths';
import { agentEnvironment } from './agent-home';
import { startModel } from './model/server';
import { dist, repository, scratch } from './scratch';
import { shortLived } from './short-lived';
import { stopKeepers } from './stop-keepers';
import { until } from './until';

const cli = path.join(dist, 'cli.js');

/**
 * A person's machine, as the built command line sees it: a repository, the pinned agents on the scripted model, and
 * `devam serve`. With `serving: false`, start it with `serve()` and add the project yourself.
 */
export async function openDesk({
  files = undefined,
  serving = true,
  extraEnvironment = {},
  title = undefined,
} = {}) {
  const root = scratch();
  const repo = repository(files, path.join(root, 'shop'));
  const model = await startModel({ title });
  const userHome = path.join(root, 'home');
  const environment = {
    ...agentEnvironment({ home: userHome, modelUrl: model.url, directories: [repo] }),
    ...extraEnvironment,
  };
  const home = homeAt(environment.DEVAM_HOME);
  const servers = [];
  const connections = [];

  const desk = {
    root,
    repo,
    model,
    home,
    environment,
    /** The latest `devam serve` process. */
    server: undefined,
    log: '',

    async serve(more = {}) {
      const server = spawn(process.execPath, [...shortLived, cli, 'serve'], {
        cwd: root,
        env: { ...environment, ...more },
      });
      servers.push((desk.server = server));
      let output = '';
      server.stdout.on('data', (data) => (output += data));
      server.stderr.on('data', (data) => (desk.log += data));
      await until(() => output === 'ready\n', { describe: () => desk.log });
      return server;
    },

    async endServer(signal = 'SIGTERM') {
      await end(desk.server, signal);
    },

    /** Runs `devam` and returns `{status, stdout, stderr}`, whatever the status. */
    run(args, { cwd = repo, input = '', env = {}, encoding = 'utf8' } = {}) {
      return new Promise((resolve) => {
        const options = { cwd, env: { ...environment, ...env }, encoding, maxBuffer: 1 << 28 };
        const child = execFile(
          process.execPath,
          [cli, ...args.map(String)],
          options,
          (error, stdout, stderr) => resolve({ status: error?.code ?? 0, stdout, stderr }),
        );
        child.stdin.on('error', () => undefined).end(input);
      });
    },

    /** Runs `devam --json`, which must succeed, and returns what it printed. */
    async devam(...args) {
      const { status, stdout, stderr } = await desk.run(['--json', ...args]);
      expect(status, `devam ${args.join(' ').slice(0, 200)}\n${stderr}\n${desk.log}`).toBe(0);
      return JSON.parse(stdout);
    },

    /** What `devam wait` and `devam show` do, without the cost of two processes. */
    async settled(task) {
      const client = new Client({ home, caller: () => ({ channel: 'cli', trusted: true }) });
      connections.push(client);
      await client.call('task.wait', { task });
      return client.call('task.show', { task }).finally(() => client.close());
    },

    /** A connection over the contract, as a window or another channel has. `events` collects what it is told. */
    async connect(caller = {}) {
      const connection = await connect(home, { channel: 'editor', trusted: true, listens: true, ...caller });
      connections.push(connection);
      const events = [];
      connection.onEvent((event) => events.push(event));
      return { ...connection, events };
    },
  };

  onTestFinished(async () => {
    for (const connection of connections) connection.close();
    await Promise.all(servers.map((server) => end(server, 'SIGKILL')));
    await stopKeepers(home);
    model.close();
  });
  if (serving) {
    await desk.serve();
    await desk.devam('project', 'add');
  }
  return desk;
}

async function end(child, signal) {
  if (child.exitCode !== null || child.signalCode !== null) return;
  child.kill(signal);
  await once(child, 'exit');
}
