import fc from 'fast-check';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { put, remove } from '../../../src/store/change';
import { load } from '../../../src/store/load';
import { migrations } from '../../../src/store/migrations';
import { kinds } from '../../../src/store/schema';
import { Store } from '../../../src/store/store';
import { scratch } from '../../support/scratch';
import { anyRecord } from '../../support/store/arbitrary-records';
import { filesUnder, placeIn, task } from '../../support/store/samples';
import { afterKill, newStore, numbersIn, reopen } from '../../support/store/stores';

test('after any commits, snapshots and restarts, memory and disk both hold what plain maps would', async () => {
  const id = fc.constantFrom('a', 'b', 'c');
  const change = fc.oneof(
    ...kinds.map((kind) => fc.tuple(anyRecord(kind), id).map(([record, id]) => put(kind, { ...record, id }))),
    { weight: 4, arbitrary: fc.tuple(fc.constantFrom(...kinds), id).map(([kind, id]) => remove(kind, id)) },
  );
  const step = fc.oneof(
    { weight: 20, arbitrary: fc.array(change, { maxLength: 8 }) },
    fc.constantFrom('snapshot', 'close', 'kill'),
  );
  const property = fc.asyncProperty(fc.array(step, { minLength: 40, maxLength: 60 }), async (steps) => {
    let { place, store } = await newStore();
    const model = Object.fromEntries(kinds.map((kind) => [kind, new Map()]));
    for (const step of steps) {
      if (step === 'snapshot') await store.snapshot();
      else if (step === 'close') store = await store.close().then(() => reopen(place));
      else if (step === 'kill') store = await reopen((place = afterKill(place)));
      else {
        store.commit(step);
        for (const { kind, record, id } of step) {
          if (record) model[kind].set(record.id, record);
          else model[kind].delete(id);
        }
      }
      const { tables } = (await load(afterKill(place), migrations)).image;
      for (const kind of kinds) {
        expect(store.find(kind)).toStrictEqual([...model[kind].values()]);
        expect(tables.select(kind, 'ORDER BY inserted', [])).toStrictEqual([...model[kind].values()]);
      }
      tables.close();
    }
  });
  await fc.assert(property, { seed: 4, numRuns: 2, endOnFailure: true });
});

test('any string comes back the same, and can be searched for', async () => {
  const titles = [
    '',
    'a\0b',
    'a',
    '\ud800',
    'x\udc00',
    '\u2028\n',
    '\ufeffmark',
    '007',
    '1e3',
    `'"; --`,
    'ğ🙂',
  ];
  const { place, store } = await newStore();
  store.commit(titles.map((title, index) => put('task', task(index + 1, { title, formerTitles: [title] }))));
  const journalled = await reopen(afterKill(place));
  await store.close();

  for (const from of [journalled, await reopen(place)]) {
    for (const title of titles) {
      expect(from.find('task', { title })).toMatchObject([{ title, formerTitles: [title] }]);
      expect(from.pick('task', ['title'], { title: [title, 'other'] })).toEqual([{ title }]);
    }
    expect(from.get('task', 't1\0')).toBeUndefined();
  }
});

test('reads select by value, list, range and absence, in any order and in pages', async () => {
  const { store } = await newStore();
  const done = { status: 'done', closedAt: 9 };
  const tasks = [task(3), task(1, done), task(4, { status: 'archived' }), task(2, done)];
  store.commit([...tasks, task(3, { notes: 'updated' })].map((record) => put('task', record)));
  const numbers = (where, options?) => store.find('task', where, options).map(({ number }) => number);

  expect(numbers({})).toEqual([3, 1, 4, 2]);
  expect(numbers({}, { order: '-inserted' })).toEqual([2, 4, 1, 3]);
  expect(numbers({}, { order: '-touchedAt', offset: 1, limit: 2 })).toEqual([3, 2]);
  expect(numbers({}, { order: '-status', offset: 1 })).toEqual([2, 1, 4]);
  expect(numbers({ status: 'done', number: undefined })).toEqual([1, 2]);
  expect(numbers({ status: ['archived', 'open'] })).toEqual([3, 4]);
  expect(numbers({ status: [] })).toEqual([]);
  expect(numbers({ number: Array.from({ length: 50_000 }, (_, index) => index + 3) })).toEqual([3, 4]);
  expect(numbers({ touchedAt: { from: 2, before: 4 } })).toEqual([3, 2]);
  expect(numbers({ id: ['t1', 't2', 't3'], status: 'done', number: { from: 2 } })).toEqual([2]);
  expect(numbers({ closedAt: null })).toEqual([3, 4]);
  expect(store.count('task', { status: 'done' })).toBe(2);
  expect(store.first('task', { status: 'done' }, { order: '-number' })).toEqual(task(2, done));
  expect(store.first('task', { number: 9 })).toBeUndefined();
  expect(store.pick('task', ['id', 'closedAt'], { number: [1, 3] })).toStrictEqual([
    { id: 't3' },
    { id: 't1', closedAt: 9 },
  ]);
  expect(() => store.find('task', { colour: 'colour' })).toThrow('no such column');
});

test('a commit with one bad change names it, and changes nothing', async () => {
  const { place, store } = await newStore(1);
  const before = filesUnder(place.directory);
  const bad = [
    [put('task', task(3, { status: 'lost' })), 'The task is not valid. status'],
    [put('sprint', task(3)), 'no "sprint" records'],
    [remove('task', undefined), 'The id of the task'],
  ];
  for (const [change, words] of bad) {
    expect(() => store.commit([put('task', task(2)), remove('task', 't1'), change])).toThrow(
      expect.objectContaining({ code: 'bad-input', message: expect.stringContaining(words) }),
    );
  }
  expect(numbersIn(store)).toEqual([1]);
  expect(filesUnder(place.directory)).toEqual(before);
});

test('one change appends a line and leaves the snapshot alone', async () => {
  const { place, store } = await newStore(50);
  const before = filesUnder(place.directory);
  store.commit([put('task', task(51))]);
  const after = filesUnder(place.directory);
  expect(after['store.sqlite']).toBe(before['store.sqlite']);
  expect(after['journal-1-0.log'].replace(before['journal-1-0.log'], '')).toMatch(/^.{100,400}\n$/);
});

test('a 20 MB text and a 100 KB title are kept, and a page of rows does not load the text', async () => {
  const { place, store } = await newStore();
  const huge = task(1, { title: 't'.repeat(100_000), goal: 'g'.repeat(20_000_000) });
  store.commit([put('task', huge)]);
  await store.close();
  const again = await reopen(place);
  expect(again.get('task', 't1').goal === huge.goal).toBe(true);
  expect(again.pick('task', ['number', 'title'])).toEqual([{ number: 1, title: huge.title }]);
  expect(place.warnings).toEqual([]);
});

test('creating refuses to overwrite, and opening nothing creates nothing', async () => {
  const { place } = await newStore(1);
  await expect(Store.create(place)).rejects.toMatchObject({ code: 'conflict' });
  fs.rmSync(path.join(place.directory, 'store.sqlite'));
  await expect(Store.create(place)).rejects.toMatchObject({ code: 'conflict' });

  const root = scratch();
  await expect(Store.open(placeIn(root))).rejects.toMatchObject({ code: 'store-missing' });
  expect(fs.readdirSync(root)).toEqual([]);
});

test('a closed store says so', async () => {
  const { store } = await newStore();
  await store.close();
  expect(() => store.commit([put('task', task(1))])).toThrow('is closed');
  expect(() => store.count('task')).toThrow('is closed');
});
