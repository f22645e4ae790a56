import { execFileSync, spawn, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Client } from '../../../src/contract/client';
import { keeperFolder, listKeepers, readRecord } from '../../../src/keeper/folder';
import { claimOwnership } from '../../../src/main/owner';
import { currentHolder } from '../../../src/platform/lock';
import { isRunning } from '../../../src/platform/processes';
import { openDesk } from '../../support/desk';
import { openOwner } from '../../support/owner';
import { needs } from '../../support/parts';
import { dist, git, repository } from '../../support/scratch';
import { until } from '../../support/until';

const log = { info: () => undefined, warn: () => undefined };

/** What a trusted VS Code window does with the contract: it owns when it can, and registers its folder. */
function openWindow(desk, folder, environment = desk.environment) {
  let owner;
  const window = new Client({
    home: desk.home,
    caller: () => ({ channel: 'editor', trusted: true, listens: true }),
    claim: async () => void (owner ??= await claimOwnership({ home: desk.home, dist, kind: 'window', log })),
    greet: (devam) =>
      devam.call('project.open', { folder, storage: path.join(desk.root, 'storage'), environment }),
  });
  const close = async () => {
    window.close();
    await owner?.close();
  };
  onTestFinished(close);
  return { call: window.call.bind(window), onEvent: window.onEvent, close };
}

const writeDown = (window, directory, id) =>
  window.call('task.create', { id, directory, prompt: id, start: false });

test('two windows, one on a worktree, add twenty tasks each to one list that outlives either', async () => {
  const desk = await openDesk({ serving: false });
  const worktree = path.join(desk.root, 'side');
  git(desk.repo, 'worktree', 'add', '--quiet', worktree);
  const first = openWindow(desk, desk.repo);
  await first.call('overview', {});
  const second = openWindow(desk, worktree);
  const heard = new Set();
  second.onEvent(({ tasks = [] }) => tasks.forEach((task) => heard.add(task)));
  await second.call('overview', {});

  const twenty = Array.from({ length: 20 }, (_, at) => at);
  await Promise.all(
    twenty.flatMap((at) => [writeDown(first, desk.repo, `a${at}`), writeDown(second, worktree, `b${at}`)]),
  );
  await until(() => heard.size === 40);
  await first.close();

  const tasks = await second.call('task.list', { part: 'all' });
  expect(tasks.map(({ number }) => number)).toEqual(Array.from({ length: 40 }, (_, at) => 40 - at));
  expect((await second.call('overview', {})).projects).toMatchObject([{ name: 'shop', current: 40 }]);
});

test('`devam serve` yields to a window, takes over when it closes, and will not run twice', async () => {
  const desk = await openDesk();
  await desk.devam('new', '--no-run', 'from the command line');
  expect(await desk.run(['serve'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('already running'),
  });

  const window = openWindow(desk, desk.repo);
  await writeDown(window, desk.repo, 'from-the-window');
  expect(currentHolder(desk.home).kind).toBe('window');
  expect(await desk.devam('list')).toHaveLength(2);

  await window.close();
  await until(() => currentHolder(desk.home)?.process.pid === desk.server.pid);
  expect(await desk.devam('list')).toHaveLength(2);
});

test('a frozen owner is waited for and named, never replaced', async () => {
  const desk = await openDesk();
  desk.server.kill('SIGSTOP');
  const [listing, claim] = await Promise.all([
    desk.run(['list']),
    claimOwnership({ home: desk.home, dist, kind: 'window', log }).catch((error) => error),
  ]);
  expect(listing).toMatchObject({ status: 1, stderr: expect.stringContaining(`process ${desk.server.pid}`) });
  expect(claim).toMatchObject({ code: 'unreachable' });
  desk.server.kill('SIGCONT');
  expect(await desk.devam('list')).toEqual([]);
});

test('a command that connects as the owner closes is told that there is none', async () => {
  const owner = await openOwner();
  const closing = owner.stop();
  expect(await owner.run(['list'])).toMatchObject({ status: 3 });
  await closing;
});

test('on a full disk `devam serve` exits with the cause, and `devam doctor` names it', async () => {
  const desk = await openDesk();
  execFileSync('prlimit', ['--pid', String(desk.server.pid), '--fsize=0']);
  const { status, stdout } = await desk.run(['doctor']);
  expect(status).toBe(1);
  expect(stdout).toMatch(/✗ Home: .*The disk is full/);
  expect(stdout).toMatch(/✗ Project shop: .*The disk is full/);

  await desk.endServer();
  const serve = ['--fsize=0', process.execPath, path.join(dist, 'cli.js'), 'serve'];
  expect(
    spawnSync('prlimit', serve, { env: desk.environment, encoding: 'utf8', timeout: 60_000 }),
  ).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('The disk is full'),
  });
});

test("each project starts with its own window's environment, and with none when no window vouches for it", async () => {
  const desk = await openDesk({ serving: false });
  const other = repository(undefined, path.join(desk.root, 'other'));
  const settings = {
    shell: { executable: '/bin/sh', arguments: ['-c', 'echo "$SECRET" > seen.txt; read line'] },
  };
  const open = async (folder, SECRET) => {
    const environment = { ...desk.environment, SECRET };
    const window = openWindow(desk, folder, environment);
    await window.call('project.open', { folder, settings, environment });
    return window;
  };
  const start = (window, directory, id) =>
    window.call('task.create', { id, directory, prompt: id, agent: 'shell' });
  const seen = (folder) => until(() => fs.readFileSync(path.join(folder, 'seen.txt'), 'utf8').trim());

  const first = await open(desk.repo, 'secret-of-shop');
  const second = await open(other, 'secret-of-other');
  await Promise.all([start(second, desk.repo, 'a'), start(first, other, 'b')]);
  expect(await Promise.all([seen(desk.repo), seen(other)])).toEqual(['secret-of-shop', 'secret-of-other']);

  await first.close();
  await expect(start(second, desk.repo, 'c')).rejects.toMatchObject({ code: 'untrusted' });
  expect(fs.readFileSync(desk.home.catalog, 'utf8')).not.toContain('secret-of');

  const untrusted = await desk.connect({ trusted: false });
  expect(await untrusted.call('task.list', { part: 'all' })).toHaveLength(3);
  await expect(start(untrusted, other, 'd')).rejects.toMatchObject({ code: 'untrusted' });
  await expect(untrusted.call('project.open', { folder: other, environment: {} })).rejects.toMatchObject({
    code: 'untrusted',
  });
});

test('a project that moved is offered for relinking, and goes on in its new folder', async () => {
  const desk = await openDesk();
  const { task } = await desk.devam('new', '--agent', 'shell', 'my own work');
  await desk.devam('stop', task);
  const moved = path.join(desk.root, 'store');
  fs.renameSync(desk.repo, moved);
  const there = (...args) => desk.run(args, { cwd: moved });

  expect((await there('project', 'add')).stderr).toContain(`devam project relink ${desk.repo}`);
  expect((await there('say', `continue #${task}`)).stderr).toContain(`${desk.repo}, which is gone`);
  expect((await there('project', 'relink', desk.repo)).status).toBe(0);
  expect((await there('say', `continue #${task}`)).status).toBe(0);
  expect(JSON.parse((await there('show', task, '--json')).stdout).runs).toMatchObject([{ directory: moved }]);
  expect(JSON.parse((await there('project', 'list', '--json')).stdout)).toMatchObject([
    { name: 'store', current: 1 },
  ]);
});

test('a wiped workspace storage is reported, never replaced in silence, and comes back from the backup', async () => {
  const desk = await openDesk({ serving: false });
  const window = openWindow(desk, desk.repo);
  await writeDown(window, desk.repo, 'precious');
  await window.close();
  fs.rmSync(path.join(desk.root, 'storage'), { recursive: true });

  await desk.serve();
  expect(await desk.devam('project', 'add')).toMatchObject({ problem: { code: 'store-missing' } });
  expect(await desk.run(['new', 'anything'])).toMatchObject({ status: 1 });
  expect(await desk.run(['doctor'])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('✗ Project shop'),
  });
  expect(await desk.devam('project', 'recover')).toMatchObject({ backup: { tasks: 1 } });
  expect(await desk.devam('list')).toMatchObject([{ number: 1, title: 'precious' }]);
});

describe('with a real agent', () => {
  needs('agents');

  test('a turn that ends with no owner is recorded once, with its diff; a killed keeper continues in one step', async () => {
    const desk = await openDesk();
    const { devam, settled, model, repo } = desk;
    model.when('long job', '@HOLD first\n@WRITE one.txt one\n@SAY Finished alone.');
    model.when('second job', '@WRITE two.txt two\n@HOLD never');
    const { task } = await devam('new', '--agent', 'claude', 'a long job');
    await until(() => model.prompts().length === 1);
    const [{ id }] = listKeepers(desk.home);
    const folder = keeperFolder(desk.home, id);

    await desk.endServer('SIGKILL');
    model.release('first');
    await until(() => fs.readFileSync(folder.spool, 'utf8').includes('turn-ended'));
    await desk.serve();
    const [run] = (await settled(task)).runs;
    expect(run.turns).toMatchObject([{ answer: 'Finished alone.', files: [{ path: 'one.txt' }] }]);

    // As after a reboot: the owner, the keeper and the agent all die in the middle of a turn.
    await devam('say', 'now the second job');
    await until(
      () => model.requests.at(-1).results.length === 1 && fs.existsSync(path.join(repo, 'two.txt')),
    );
    const { process: keeper, tree, address } = readRecord(folder);
    await desk.endServer('SIGKILL');
    process.kill(keeper.pid, 'SIGKILL');
    await desk.serve();
    const record = await settled(task);
    expect(record).toMatchObject({ need: { kind: 'failed' }, runs: [{ standing: 'interrupted' }] });
    expect(record.runs[0].turns[1]).toMatchObject({
      state: 'interrupted',
      files: [{ path: 'two.txt', marks: [] }],
    });
    expect([tree.roots.some(isRunning), fs.existsSync(folder.root), fs.existsSync(address.socket)]).toEqual([
      false,
      false,
      false,
    ]);

    model.when('carry on now', '@SAY Carried on.');
    expect(await devam('say', 'carry on now, with care')).toMatchObject({ task, run: 1, way: 'resume' });
    expect((await settled(task)).runs[0].sessions).toMatchObject([
      { providerId: run.sessions[0].providerId },
    ]);
    expect(desk.log).not.toMatch(/long job|second job|made-up/);
  });

  test('`devam wait` and an approval outlive a takeover, and an answer applies once', async () => {
    const desk = await openDesk();
    const { devam, model, repo } = desk;
    model.when('needs leave', '@HOLD begin\n@ASK echo once >> proof.txt\n@SAY Ran it.');
    const { task } = await devam('new', '--agent', 'codex', 'this needs leave');
    const waiting = spawn(process.execPath, [path.join(dist, 'cli.js'), 'wait', task, '--json'], {
      env: desk.environment,
    });
    onTestFinished(() => void waiting.kill());
    const window = openWindow(desk, repo);
    await window.call('overview', {});
    model.release('begin');

    const { id, command, directory } = await until(async () => (await window.call('approval.list', {}))[0]);
    expect({ command, directory }).toMatchObject({
      command: expect.stringContaining('echo once >> proof.txt'),
      directory: repo,
    });
    await until(() => waiting.exitCode !== null);
    await window.close();
    await until(() => currentHolder(desk.home));

    const fromInside = await desk.run(['approve', id], { env: { DEVAM_RUN: 'any' } });
    expect(fromInside).toMatchObject({ status: 1, stderr: expect.stringContaining('inside a run') });
    await devam('say', 'yes');
    expect(await devam('approvals')).toMatchObject([{ id, task, state: 'pending' }]);
    expect(await devam('approve', id)).toMatchObject({ state: 'resolved', answered: { channel: 'cli' } });
    expect(await desk.run(['deny', id])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('Already allowed on the command line'),
    });
    expect((await desk.settled(task)).runs[0].turns[0].answer).toBe('Ran it.');
    expect(fs.readFileSync(path.join(repo, 'proof.txt'), 'utf8')).toBe('once\n');
  });
});
