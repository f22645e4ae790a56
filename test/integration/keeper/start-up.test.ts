import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expect, onTestFinished, test } from 'vitest';
import { nodeOnPath } from '../../../src/keeper/client/runtimes';
import { serveTools } from '../../../src/keeper/tool-server';
import { isNeeded } from '../../../src/main/owning/needed';
import { serve } from '../../../src/main/owning/serve';
import { currentHolder } from '../../../src/platform/lock';
import { withLoginEnvironment } from '../../../src/platform/login-environment';
import { homeAt } from '../../../src/platform/paths';
import { identify } from '../../../src/platform/processes';
import { mcpServersFor } from '../../../src/work/runs/run-token';
import { openOwner } from '../../support/owner';
import { dist, scratch, writeFiles } from '../../support/scratch';
import { until } from '../../support/until';

test('a program saves its code cache, and replaces one that is damaged', () => {
  const copy = scratch();
  const bundle = fs.readdirSync(path.join(dist, 'bundles')).find((name) => /^cli-\w+\.js$/.test(name));
  for (const file of ['cli.js', `bundles/${bundle}`]) fs.cpSync(path.join(dist, file), path.join(copy, file));
  const help = () =>
    String(
      execFileSync(process.execPath, [path.join(copy, 'cli.js'), '--help'], { env: { LANG: 'tr_TR.UTF-8' } }),
    );
  const printed = help();
  expect(printed).toContain('Kullanım');
  const cache = path.join(
    copy,
    'bundles',
    fs.readdirSync(path.join(copy, 'bundles')).find((name) => name.endsWith('.cache')),
  );
  const damaged = fs.readFileSync(cache).fill(0, 1000, 100_000);
  fs.writeFileSync(cache, damaged);
  expect(help()).toBe(printed);
  expect(fs.readFileSync(cache).equals(damaged)).toBe(false);
});

test("a keeper serves Devam's tools to its own agent alone, unless a proxy would get the requests", async () => {
  const owner = await openOwner();
  const task = await owner.begin('paint the shop');
  await owner.settled(task);
  const mcpServers = await mcpServersFor(owner.work, (await owner.call('run.terminal', { task })).launch);
  const served = async (environment) => {
    const tools = await serveTools(owner.home, { mcpServers, environment });
    onTestFinished(() => tools.close?.());
    return tools.mcpServers.devam.http;
  };
  expect(await served({ http_proxy: 'http://proxy.invalid', NO_PROXY: 'localhost' })).toBeUndefined();

  const { url, headers } = await served({ HTTPS_PROXY: 'http://proxy.invalid', no_proxy: 'a, 127.0.0.1' });
  expect((await fetch(url, { method: 'POST', body: '{}' })).status).toBe(401);
  expect(await (await fetch(url, { method: 'POST', headers, body: '{' })).json()).toMatchObject({
    error: { code: -32700 },
  });
  const client = new Client({ name: 'test', version: '1' });
  onTestFinished(() => client.close());
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
  expect((await client.listTools()).tools.find(({ name }) => name === 'add_note')).toMatchObject({
    inputSchema: { required: ['text'] },
    annotations: { readOnlyHint: false },
  });
  expect((await client.callTool({ name: 'read_task' })).content[0].text).toContain('paint the shop');
  for (const name of ['add_note', 'constructor'])
    expect((await client.callTool({ name })).isError).toBe(true);
});

test('an owner is needed by a live run, a queued task and the web page', async () => {
  const owner = await openOwner();
  const needed = () => isNeeded(owner.work);
  expect(await needed()).toBe(false);
  const task = await owner.begin('paint the shop');
  await owner.settled(task);
  expect(await needed()).toBe(true);
  await owner.call('run.stop', { task });
  expect(await needed()).toBe(false);

  const later = await owner.devam('new', '--at', '2099-01-01T09:00', 'paint it again');
  expect(await needed()).toBe(true);
  await owner.call('task.delete', { task: later.task });
  expect(await needed()).toBe(false);
  await owner.call('web.configure', { on: true, port: 0 });
  expect(await needed()).toBe(true);
});

test('an owner in the background exits once nothing has needed it for ten minutes', async () => {
  const home = homeAt(path.join(scratch(), 'home'));
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const [lines, clock] = [[], { ahead: 0 }];
  const log = { info: (line) => lines.push(line), warn: (line) => lines.push(line) };
  const now = () => Date.now() + clock.ahead;
  const serving = serve({ home, dist, log, now, inBackground: true, signal: stop.signal, onReady() {} });
  await until(() => fs.existsSync(path.join(home.root, 'background.json')));
  expect(currentHolder(home)).toBeDefined();
  await until(
    () => ((clock.ahead += 10 * 60_000), lines.includes('Nothing has needed Devam for ten minutes.')),
  );
  await serving;
  expect(currentHolder(home)).toBeUndefined();
});

test('a bare PATH gets what the log-in shell adds, whatever its profile prints, and no other does', async () => {
  const HOME = scratch();
  writeFiles(HOME, { '.bash_profile': 'echo Welcome; export PATH="$HOME/tools:/bin" KEY=made-up' });
  const bare = { HOME, SHELL: '/bin/bash', PATH: '/usr/bin:/bin:/usr/sbin:/sbin' };
  const found = await withLoginEnvironment(bare);
  expect(found).toMatchObject({ PATH: `${HOME}/tools:/bin`, KEY: 'made-up' });
  expect(Object.keys(found).filter((name) => /^(DEVAM|ELECTRON)/.test(name))).toEqual([]);
  for (const given of [
    { ...bare, PATH: '/opt/homebrew/bin:/bin' },
    { ...bare, SHELL: '/no/such/shell' },
  ])
    expect(await withLoginEnvironment(given)).toBe(given);
});

/** A home whose profile starts a long sleep and then does `next`. `sleeper` gives the sleep's process id. */
function withSleepingProfile(next) {
  const HOME = scratch();
  writeFiles(HOME, { '.bash_profile': `sleep 600 & echo $! > ~/pid; ${next}` });
  return {
    bare: { HOME, SHELL: '/bin/bash', PATH: '/usr/bin:/bin' },
    sleeper: () => until(() => Number(fs.readFileSync(path.join(HOME, 'pid'), 'utf8'))),
  };
}

test('a log-in shell that hangs changes nothing, and is not left running', async () => {
  const { bare, sleeper } = withSleepingProfile('wait');
  const patience = new AbortController();
  const found = withLoginEnvironment(bare, patience.signal);
  const pid = await sleeper();
  patience.abort();
  expect(await found).toBe(bare);
  await until(() => identify(pid) === undefined);
});

test('a program that the profile leaves running is not waited for, and goes on', async () => {
  const { bare, sleeper } = withSleepingProfile('export PATH=/tools:/bin');
  const found = await withLoginEnvironment(bare);
  const pid = await sleeper();
  onTestFinished(() => void process.kill(pid));
  expect(found.PATH).toBe('/tools:/bin');
  expect(identify(pid)).toBeDefined();
});

test("keepers can run on the PATH's Node, unless it is too old", async () => {
  const PATH = scratch();
  expect(await nodeOnPath({ PATH })).toBeUndefined();
  fs.writeFileSync(path.join(PATH, 'node'), `#!/bin/sh\necho '["/old","${process.arch}","18.20.0"]'`, {
    mode: 0o755,
  });
  expect(await nodeOnPath({ PATH })).toBeUndefined();
  expect(await nodeOnPath({ PATH: path.dirname(process.execPath) })).toBe(process.execPath);
});
