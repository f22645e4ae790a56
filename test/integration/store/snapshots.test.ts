import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { put, remove } from '../../../src/store/change';
import { bestRecovery, recover } from '../../../src/store/recovery';
import { Store } from '../../../src/store/store';
import { openOwner } from '../../support/owner';
import { needs } from '../../support/parts';
import { filesUnder, task } from '../../support/store/samples';
import { addTasks, afterKill, newStore, numbersIn, reopen, upTo } from '../../support/store/stores';
import { until } from '../../support/until';

test('a full journal is folded into the snapshot unasked, while commits go on', async () => {
  const { place, store } = await newStore();
  store.commit([put('task', task(1, { goal: 'x'.repeat(1_100_000) }))]);
  addTasks(store, 2, 5);
  await until(() => !fs.existsSync(path.join(place.directory, 'journal-1-0.log')));
  expect(fs.statSync(path.join(place.directory, 'store.sqlite')).size).toBeGreaterThan(1_100_000);
  await store.snapshot();
  expect(numbersIn(await reopen(afterKill(place)))).toEqual(upTo(5));
});

test('a snapshot that fails is logged, and the next one catches up', async () => {
  const { place, store } = await newStore(2);
  const obstacle = path.join(place.directory, 'store.sqlite.next.draft');
  fs.mkdirSync(obstacle);
  await store.snapshot();
  expect(place.warnings).toEqual([expect.stringContaining('A snapshot of the store')]);
  addTasks(store, 3, 4);
  expect(numbersIn(await reopen(afterKill(place)))).toEqual(upTo(4));

  fs.rmdirSync(obstacle);
  await store.close();
  expect(fs.readdirSync(place.directory)).toEqual(['journal-1-4.log', 'store.sqlite']);
  expect(numbersIn(await reopen(place))).toEqual(upTo(4));
});

test('a deleted task leaves no trace in the store, its indexes or its backups, and the rest can still be recovered', async () => {
  const { place, store } = await newStore(3);
  const traces = () =>
    Object.entries(filesUnder(path.dirname(place.directory))).flatMap(([name, text]) =>
      text.includes('private') ? name : [],
    );
  store.commit([put('task', task(4, { goal: 'a private matter '.repeat(500) }))]);
  await store.snapshot();
  expect(traces()).toHaveLength(3);
  store.commit([remove('task', 't4')]);
  await store.close();
  expect(traces()).toEqual([]);
  fs.rmSync(place.directory, { recursive: true });
  expect(await bestRecovery(place)).toMatchObject({ tasks: 3 });
});

test('commits that are made while a snapshot is written are there when the store moves to it', async () => {
  const { place, store } = await newStore();
  let [count, done] = [0, false];
  void store.snapshot().then(() => (done = true));
  for (; !done; await setTimeout(2)) addTasks(store, ++count, count);
  expect(numbersIn(store)).toEqual(upTo(count));
  expect(numbersIn(await reopen(afterKill(place)))).toEqual(upTo(count));
});

test('a snapshot that is altered under an open store is reported, never read or backed up', async () => {
  const { place, store } = await newStore();
  store.commit(
    upTo(50).map((number) => put('task', task(number, { goal: `${'x'.repeat(9000)} goal ${number}.` }))),
  );
  await store.snapshot();
  const file = path.join(place.directory, 'store.sqlite');
  fs.writeFileSync(file, fs.readFileSync(file, 'latin1').replace('goal 25.', 'goat 25.'), 'latin1');

  const damage = expect.objectContaining({ code: 'store-damaged', message: expect.stringContaining(file) });
  expect(() => store.get('task', 't25')).toThrow(damage);
  expect(() => addTasks(store, 51, 51)).toThrow(damage);
  await store.snapshot();
  await store.close();
  await recover(place);
  expect((await reopen(place)).get('task', 't25').goal).toContain('goal 25.');
});

test('a large store is used before it is read through, and damage anywhere in it is still found and recovered', async () => {
  const owner = await openOwner();
  const { store } = await owner.work.projects.open(owner.project);
  store.commit(
    upTo(10).map((number) => put('task', task(number, { goal: `${'x'.repeat(900_000)} goal ${number}.` }))),
  );
  await owner.stop();
  const file = path.join(owner.home.store(owner.project), 'store.sqlite');
  fs.writeFileSync(file, fs.readFileSync(file, 'latin1').replace('goal 5.', 'goat 5.'), 'latin1');

  await owner.start();
  expect((await owner.show(1)).goal).toMatch(/goal 1\.$/);
  const problem = async () => (await owner.call('overview')).projects[0].problem?.code;
  await until(async () => (await problem()) === 'store-damaged');
  await owner.call('project.recover', { project: owner.project });
  expect([await problem(), (await owner.show(5)).goal.slice(-7)]).toEqual([undefined, 'goal 5.']);
});

test('a store that is mostly deleted shrinks', async () => {
  const { place, store } = await newStore(1);
  store.commit([put('task', task(2, { goal: 'x'.repeat(900_000) }))]);
  await store.snapshot();
  store.commit([remove('task', 't2')]);
  await store.snapshot();
  expect(fs.statSync(path.join(place.directory, 'store.sqlite')).size).toBeLessThan(500_000);
  expect([numbersIn(store), place.warnings]).toEqual([[1], []]);
});

test('backups rotate, and all the files are private', async () => {
  const { place, store } = await newStore();
  for (const number of upTo(4)) {
    addTasks(store, number, number);
    await store.snapshot();
  }
  const kept = [
    'backup-1-2.sqlite',
    'backup-1-3.sqlite',
    'backup-1-4.sqlite',
    'journal-1-2.log',
    'journal-1-3.log',
  ];
  expect(fs.readdirSync(place.backups)).toEqual(kept);
  const root = path.dirname(place.directory);
  for (const name of fs.readdirSync(root, { recursive: true })) {
    expect(fs.statSync(path.join(root, name)).mode & 0o077, name).toBe(0);
  }
});

test('a change reaches the backups shortly, with no snapshot and no close', async () => {
  const { place } = await newStore(3);
  await until(() => filesUnder(place.backups)['journal-1-0.log']?.includes('Task 3'));
  const wiped = afterKill(place);
  fs.rmSync(wiped.directory, { recursive: true });
  expect(await bestRecovery(wiped)).toMatchObject({ tasks: 3 });
});

describe('stock sqlite3', () => {
  needs('sqlite3');
  const sqlite3 = (place, sql) =>
    execFileSync(
      'sqlite3',
      ['-init', '/dev/null', '-batch', path.join(place.directory, 'store.sqlite'), sql],
      { encoding: 'utf8' },
    );

  test('reads the snapshot as sound, in plain columns', async () => {
    const { place, store } = await newStore();
    store.commit([
      put('task', task(7, { title: 'Düğme', formerTitles: ['Button'], goal: 'x'.repeat(9_000_000) })),
    ]);
    await store.close();
    const sql =
      'PRAGMA integrity_check; PRAGMA user_version; SELECT number, title, formerTitles ->> 0 FROM task';
    expect(sqlite3(place, sql)).toBe('ok\n3\n7|Düğme|Button\n');
  });

  test('can make a store newer, which is then neither opened nor recovered over', async () => {
    const { place, store } = await newStore(1);
    await store.close();
    sqlite3(place, 'PRAGMA user_version = 99');
    const before = filesUnder(path.dirname(place.directory));
    for (const attempt of [Store.open, bestRecovery, recover]) {
      await expect(attempt(place)).rejects.toMatchObject({
        code: 'version',
        message: expect.stringContaining('Update Devam'),
      });
    }
    expect(filesUnder(path.dirname(place.directory))).toEqual(before);
  });
});
