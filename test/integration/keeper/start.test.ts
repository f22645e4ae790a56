import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { dismissSpare, prepareSpare } from '../../../src/keeper/client/keeper-process';
import { homeAt } from '../../../src/platform/paths';
import { plainEnvironment } from '../../support/keeper';
import { dist, scratch } from '../../support/scratch';
import { until } from '../../support/until';
import { script } from './processes';

function installedCopy() {
  const copy = scratch();
  for (const part of ['keeper.js', 'bundles', 'node-pty', 'runtime.json']) {
    fs.cpSync(path.join(dist, part), path.join(copy, part), { recursive: true });
  }
  return copy;
}

test('the environment reaches the agent and nowhere else, and every file is private', async () => {
  const secret = 'made-up-secret-0123456789';
  const environment = {
    ...plainEnvironment(),
    KEY: secret,
    ELECTRON_RUN_AS_NODE: '1',
    TERM: 'dumb',
  };
  const session = await script('env; echo end; exec sleep 600', { environment });
  const terminal = await session.attach();
  await session.until(() => terminal.screen().endsWith('end'));

  const seen = Object.fromEntries(
    terminal
      .screen()
      .split('\n')
      .map((line) => line.split('=')),
  );
  expect(seen).toMatchObject({
    KEY: secret,
    TERM: 'xterm-256color',
    COLORTERM: 'truecolor',
    DEVAM_RUN: session.id,
  });
  expect(Object.keys(seen).filter((name) => /ELECTRON|VITEST|NODE/.test(name))).toEqual([]);

  const { process: keeper, address } = session.record();
  const kept = fs.readdirSync(session.folder.root).map((name) => path.join(session.folder.root, name));
  const files = kept.filter((file) => fs.statSync(file).isFile());
  for (const file of [...files, `/proc/${keeper.pid}/cmdline`, `/proc/${keeper.pid}/environ`]) {
    expect(fs.readFileSync(file, 'latin1'), file).not.toContain(secret);
  }
  for (const file of [...kept, session.folder.root, path.dirname(address.socket)]) {
    expect(fs.statSync(file).mode & 0o077, file).toBe(0);
  }
});

test('when node-pty does not load, the error says so, and a reinstall mends it', async () => {
  const [copy, home] = [installedCopy(), homeAt(scratch())];
  fs.rmSync(path.join(copy, 'node-pty/prebuilds'), { recursive: true });
  await expect(script('true', { dist: copy, home })).rejects.toMatchObject({
    code: 'launch-failed',
    message: expect.stringMatching(/node-pty did not load.*Reinstall/),
  });
  expect(fs.readdirSync(home.keepers)).toEqual([]);

  const session = await script('true', { home });
  expect((await session.event('ended')).ending.reason).toBe('quit');
});

test('a keeper outlives the extension it came from, and only unused copies are pruned', async () => {
  const [old, home] = [installedCopy(), homeAt(scratch())];
  const manifest = path.join(old, 'runtime.json');
  fs.writeFileSync(
    manifest,
    JSON.stringify({ ...JSON.parse(fs.readFileSync(manifest, 'utf8')), name: 'older' }),
  );
  const session = await script('cat', { dist: old, home });
  const unused = path.join(home.runtimes, 'unused');
  fs.mkdirSync(unused);
  for (const runtime of [unused, session.record().runtime]) fs.utimesSync(runtime, 0, 0);
  fs.rmSync(old, { recursive: true });

  const newer = await script('cat', { home });
  const inUse = [session, newer].map((each) => path.basename(each.record().runtime));
  expect(fs.readdirSync(home.runtimes).sort()).toEqual(inUse.sort());
  const terminal = await session.attach();
  terminal.type('still here\r');
  await session.until(() => terminal.screen() === 'still here\nstill here');
});

test('a keeper that cannot be started is reported, and leaves nothing', async () => {
  const { execPath } = process;
  onTestFinished(() => void (process.execPath = execPath));
  process.execPath = path.join(scratch(), 'missing');
  const home = homeAt(path.join(scratch(), 'home'));
  await expect(script('true', { home })).rejects.toMatchObject({
    code: 'launch-failed',
    message: expect.stringContaining('ENOENT'),
  });
  expect(fs.readdirSync(home.keepers)).toEqual([]);
});

test('a missing directory is named, and nothing is started', async () => {
  const directory = path.join(scratch(), 'gone');
  await expect(script('true', { directory })).rejects.toMatchObject({
    code: 'directory-missing',
    message: expect.stringContaining(directory),
  });
});

test('a spare keeper hosts the next session, a dead one is passed over, and a dismissed one ends', async () => {
  const home = homeAt(scratch());
  onTestFinished(() => dismissSpare(home));
  const commandLineOf = (pid) => fs.promises.readFile(`/proc/${pid}/cmdline`, 'utf8').catch(() => '');
  const hosts = [];
  async function spares() {
    const pids = fs.readdirSync('/proc').map(Number);
    const lines = await Promise.all(pids.map(commandLineOf));
    return pids.filter((pid, at) => lines[at].includes(home.runtimes) && !hosts.includes(pid));
  }
  const spare = () => until(async () => (await spares())[0]);
  const host = async () => hosts[hosts.push((await script('cat', { home })).record().process.pid) - 1];

  prepareSpare({ home, dist }, 'shell');
  expect(await spare()).toBe(await host());
  const dead = await spare();
  process.kill(dead, 'SIGKILL');
  await until(() => !fs.existsSync(`/proc/${dead}`));
  expect(await host()).not.toBe(dead);
  await spare();
  dismissSpare(home);
  await until(async () => (await spares()).length === 0);
});
