import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { put } from '../../../src/store/change';
import { bestRecovery, recover } from '../../../src/store/recovery';
import { Store } from '../../../src/store/store';
import { scratch } from '../../support/scratch';
import { filesUnder, placeIn, task } from '../../support/store/samples';
import { addTasks, afterKill, newStore, numbersIn, reopen, upTo } from '../../support/store/stores';

const edit = (file, change) => fs.writeFileSync(file, change(fs.readFileSync(file, 'latin1')), 'latin1');
const halve = (text) => text.slice(0, text.length / 2);
const wipe = (file) => fs.rmSync(file, { recursive: true });

/** Tasks 1 to 3 are in the snapshot and the backups. Tasks 4 to 6 are in the journal alone. */
async function killedStore() {
  const { place: live, store } = await newStore(3);
  await store.snapshot();
  addTasks(store, 4, 6);
  const place = afterKill(live);
  const [snapshot, journal] = ['store.sqlite', 'journal-1-3.log'].map((name) =>
    path.join(place.directory, name),
  );
  return { place, snapshot, journal, backup: path.join(place.backups, 'backup-1-3.sqlite') };
}

const nothing = 'It lacks nothing.';
const unknown = 'It lacks anything that was changed after';

test.each([
  ['half a snapshot', ({ snapshot }) => edit(snapshot, halve), 6, nothing],
  ['an emptied snapshot', ({ snapshot }) => edit(snapshot, () => ''), 6, nothing],
  [
    'an altered snapshot',
    ({ snapshot }) => edit(snapshot, (text) => text.replace('Task 2', 'Tusk 2')),
    6,
    nothing,
  ],
  ['a missing snapshot', ({ snapshot }) => wipe(snapshot), 6, nothing],
  [
    'half a snapshot and half its backup',
    ({ snapshot, backup }) => [snapshot, backup].map((file) => edit(file, halve)),
    6,
    nothing,
  ],
  ['a missing journal', ({ journal }) => wipe(journal), 3, unknown],
  [
    'a journal altered in the middle',
    ({ journal }) => edit(journal, (text) => text.replace('Task 5', 'Tusk 5')),
    4,
    'at least 2 changes',
  ],
  [
    'a journal that lost a line',
    ({ journal }) => edit(journal, (text) => text.replace(/\n.*\n/, '\n')),
    4,
    'at least 2 changes',
  ],
  [
    'a journal altered at its end',
    ({ journal }) => edit(journal, (text) => text.replace('Task 6', 'Tusk 6')),
    5,
    unknown,
  ],
])('a store with %s is reported, kept, and recovered as promised', async (_, damage, tasks, lacks) => {
  const killed = await killedStore();
  const { place } = killed;
  damage(killed);
  const wreck = filesUnder(place.directory);

  await expect(Store.open(place)).rejects.toMatchObject({
    code: 'store-damaged',
    message: expect.stringContaining(place.directory),
  });
  const recovery = await bestRecovery(place);
  expect(recovery).toMatchObject({ tasks, savedAt: expect.any(Number) });
  expect(String(recovery.lacks)).toContain(lacks);
  expect(filesUnder(place.directory)).toEqual(wreck);

  const { setAside } = await recover(place);
  expect(filesUnder(setAside)).toEqual(wreck);
  expect((await reopen(place)).find('task')).toEqual(upTo(tasks).map((number) => task(number)));
});

test('wiped workspace storage comes back whole from the backups', async () => {
  const { place, store } = await newStore(3);
  await store.close();
  wipe(place.directory);
  await expect(Store.open(place)).rejects.toMatchObject({ code: 'store-missing' });
  expect(await recover(place)).toEqual({});
  expect(numbersIn(await reopen(place))).toEqual(upTo(3));
});

test('storage wiped under an open store refuses further changes and loses none', async () => {
  const { place, store } = await newStore(3);
  wipe(place.directory);
  expect(() => addTasks(store, 4, 4)).toThrow(expect.objectContaining({ code: 'store-write' }));
  await store.close();
  await recover(place);
  expect(numbersIn(await reopen(place))).toEqual(upTo(3));
});

test('a second writer is refused rather than allowed to overwrite the first', async () => {
  const { place, store } = await newStore(1);
  const second = await Store.open(place);
  addTasks(store, 2, 3);
  expect(() => addTasks(second, 9, 9)).toThrow(expect.objectContaining({ code: 'store-write' }));
  await second.close();
  await store.close();
  expect(numbersIn(await reopen(place))).toEqual(upTo(3));
});

test('a store put back from an old copy is noticed, and brought up to date', async () => {
  const { place, store } = await newStore(2);
  const old = afterKill(place);
  addTasks(store, 3, 4);
  await store.close();
  const rolledBack = { ...old, backups: place.backups };
  await expect(Store.open(rolledBack)).rejects.toThrow('lacks changes that its backup has');
  await recover(rolledBack);
  expect(numbersIn(await reopen(rolledBack))).toEqual(upTo(4));
});

test('what a recovery left out does not come back in the next one', async () => {
  const { place, journal } = await killedStore();
  edit(journal, (text) => text.replace('Task 4', 'Tusk 4'));
  fs.copyFileSync(journal, path.join(place.backups, path.basename(journal)));
  await recover(place);
  const store = await reopen(place);
  addTasks(store, 40, 40);
  await store.close();
  wipe(place.directory);
  await recover(place);
  expect(numbersIn(await reopen(place))).toEqual([1, 2, 3, 40]);
});

test('with no backup, the readable rows of a cut snapshot and the journal are saved', async () => {
  const { place: live, store } = await newStore();
  store.commit(upTo(400).map((number) => put('task', task(number, { goal: 'x'.repeat(1000) }))));
  await store.snapshot();
  addTasks(store, 401, 401);
  const place = afterKill(live);
  wipe(place.backups);
  edit(path.join(place.directory, 'store.sqlite'), (text) => text.slice(0, text.length * 0.75));

  const { tasks, lacks } = await bestRecovery(place);
  expect(String(lacks)).toContain('Tasks may be missing');
  expect(tasks).toBeGreaterThan(150);
  await recover(place);
  expect(numbersIn(await reopen(place))).toEqual([...upTo(tasks - 1), 401]);
});

test('when nothing can be read, recovery keeps the files and starts an empty store', async () => {
  const place = placeIn(scratch());
  fs.mkdirSync(place.directory);
  fs.writeFileSync(path.join(place.directory, 'store.sqlite'), 'noise');
  expect(await bestRecovery(place)).toBeUndefined();
  expect(filesUnder((await recover(place)).setAside)).toEqual({ 'store.sqlite': 'noise' });
  expect((await reopen(place)).count('task')).toBe(0);
});

test('a torn last line is dropped, and the next commit takes its place', async () => {
  const { place, journal } = await killedStore();
  edit(journal, (text) => text.slice(0, -5));
  (await reopen(place)).commit([put('task', task(7, { title: '' }))]);
  expect(numbersIn(await reopen(afterKill(place)))).toEqual([1, 2, 3, 4, 5, 7]);
});
