import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { currentHolder, tryLock } from '../../src/platform/lock';
import { homeAt } from '../../src/platform/paths';
import { ownIdentity } from '../../src/platform/processes';
import { bundle } from '../support/bundle';
import { root, scratch } from '../support/scratch';
import { until } from '../support/until';

function arena() {
  const home = homeAt(scratch());
  const program = bundle(path.join(root, 'test/support/lock-contender.ts'), home.root);
  const owner = { kind: 'serve', address: { socket: path.join(home.root, 'ours'), token: 'token' } };
  const socket = path.join(home.root, 'theirs');

  async function contender() {
    const child = fork(program, { execArgv: [] });
    const exited = once(child, 'exit');
    const kill = async () => void (child.kill('SIGKILL'), await exited);
    onTestFinished(kill);
    await once(child, 'message');
    const contend = async (freezeBefore?) => {
      child.send({ root: home.root, socket, freezeBefore });
      return (await once(child, 'message'))[0];
    };
    const frozen = () =>
      until(() => execFileSync('ps', ['-o', 'stat=', '-p', String(child.pid)]).includes('T'));
    return { child, kill, contend, frozen };
  }
  return { home, owner, socket, contender };
}

function plant(home, claim) {
  fs.mkdirSync(home.lock);
  fs.writeFileSync(path.join(home.lock, '7'), typeof claim === 'string' ? claim : JSON.stringify(claim));
}

function age(home, generation) {
  const aMinuteAgo = new Date(Date.now() - 60_000);
  fs.utimesSync(path.join(home.lock, String(generation)), aMinuteAgo, aMinuteAgo);
}

test('the lock has one holder until it is released, and looking creates nothing', () => {
  const { home, owner } = arena();
  expect(currentHolder(home)).toBeUndefined();
  expect(fs.existsSync(home.lock)).toBe(false);

  const first = tryLock(home, owner);
  expect(currentHolder(home)).toEqual({ ...owner, process: ownIdentity(), host: os.hostname() });
  expect(fs.statSync(path.join(home.lock, '1')).mode & 0o077).toBe(0);
  expect(tryLock(home, owner)).toBeUndefined();
  first.release();
  expect(currentHolder(home)).toBeUndefined();

  expect(tryLock(home, { ...owner, kind: 'window' })).toBeDefined();
  first.release();
  expect(currentHolder(home).kind).toBe('window');
});

test('of six racing processes exactly one wins, each time the last winner is killed', async () => {
  const { home, contender } = arena();
  const racers = await Promise.all(Array.from({ length: 6 }, contender));
  for (let round = 0; round < 12; round++) {
    const won = await Promise.all(racers.map((racer) => racer.contend()));
    expect(won.filter(Boolean)).toHaveLength(1);
    const winner = won.indexOf(true);
    expect(currentHolder(home).process.pid).toBe(racers[winner].child.pid);
    await racers[winner].kill();
    racers[winner] = await contender();
  }
});

test('a frozen holder keeps the lock, and a killed one loses it and its socket', async () => {
  const { home, owner, socket, contender } = arena();
  const server = net.createServer().listen(socket);
  onTestFinished(() => void server.close());
  const holder = await contender();
  await holder.contend();
  holder.child.kill('SIGSTOP');
  await holder.frozen();
  expect(tryLock(home, owner)).toBeUndefined();
  expect(fs.existsSync(socket)).toBe(true);

  await holder.kill();
  expect(currentHolder(home)).toBeUndefined();
  expect(tryLock(home, owner)).toBeDefined();
  expect(fs.existsSync(socket)).toBe(false);
  expect(fs.readdirSync(home.lock)).toEqual(['2']);
});

test.each(['writeFileSync', 'linkSync'])(
  'a contender frozen before %s, across two takeovers, wakes to lose',
  async (step) => {
    const { home, owner, contender } = arena();
    const sleeper = await contender();
    const won = sleeper.contend(step);
    await sleeper.frozen();
    tryLock(home, owner).release();
    tryLock(home, owner);
    sleeper.child.kill('SIGCONT');
    expect(await won).toBe(false);
    expect(currentHolder(home).process).toEqual(ownIdentity());
  },
);

test('a holder on another host is respected, whatever a newer version added to its claim', () => {
  const { home, owner } = arena();
  const address = { ...owner.address, port: 1 };
  plant(home, {
    process: { pid: 1, started: 'there' },
    host: 'elsewhere',
    kind: 'tray',
    address,
    colour: 'green',
  });
  expect(currentHolder(home)).toMatchObject({ host: 'elsewhere', kind: 'window', address: owner.address });
  expect(tryLock(home, owner)).toBeUndefined();
});

test('the claim of a container that was rebuilt lapses by itself', () => {
  const { home, owner } = arena();
  plant(home, { ...owner, process: { pid: 1, started: 'there' }, host: 'old-container' });
  age(home, 7);
  expect(currentHolder(home)).toBeUndefined();
  expect(tryLock(home, owner)).toBeDefined();
});

test('a holder keeps its claim fresh, and one that slept through a takeover is stopped', () => {
  const { home, owner } = arena();
  let now = Date.now();
  const lock = tryLock(home, owner, () => now);
  age(home, 1);
  now += 4000;
  lock.renew();
  expect(fs.statSync(path.join(home.lock, '1')).mtimeMs).toBeGreaterThan(now - 30_000);

  now += 60_000;
  lock.renew();
  expect(fs.readdirSync(home.lock)).toEqual(['2']);

  fs.writeFileSync(path.join(home.lock, '3'), JSON.stringify({ ...currentHolder(home), host: 'elsewhere' }));
  now += 60_000;
  expect(lock.renew).toThrow('another machine took over');
  expect(lock.renew).toThrow('another machine took over');
  expect(currentHolder(home).host).toBe('elsewhere');
});

test('a reused pid does not hold the lock', () => {
  const { home, owner } = arena();
  plant(home, { ...owner, process: { pid: process.pid, started: 'an earlier boot' }, host: os.hostname() });
  expect(tryLock(home, owner)).toBeDefined();
});

test('a claim garbled by a power cut does not hold the lock', () => {
  const { home, owner } = arena();
  plant(home, '\0\0\0');
  expect(tryLock(home, owner)).toBeDefined();
});
