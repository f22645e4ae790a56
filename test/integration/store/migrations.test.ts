import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { writeDurably } from '../../../src/platform/write-file';
import { put, remove } from '../../../src/store/change';
import { encodeEntry } from '../../../src/store/journal-entry';
import { formatAfter, migrations } from '../../../src/store/migrations';
import { bestRecovery } from '../../../src/store/recovery';
import { emptyImage, readSnapshot, snapshotBytes } from '../../../src/store/snapshot';
import { Store } from '../../../src/store/store';
import { scratch } from '../../support/scratch';
import { describeSchema, fixtures } from '../../support/store/fixture';
import { filesUnder, placeIn, task } from '../../support/store/samples';
import { addTasks, numbersIn, reopen } from '../../support/store/stores';

const format = formatAfter(migrations);
const rename = (tables) => tables.run('ALTER TABLE task RENAME name TO title');

/** A store whose tasks have a `name` for a title and no `lookedAt`: task 1 in its snapshot, task 2 in its journal. */
async function oldStore() {
  const place = placeIn(scratch());
  const image = await emptyImage(place.dist, format);
  const changes = (number) => {
    const { title, ...rest } = task(number);
    return [{ type: 'put', kind: 'task', record: { ...rest, name: title } }];
  };
  image.tables.run(
    'ALTER TABLE task RENAME title TO name; ALTER TABLE task DROP lookedAt; DROP TABLE revert',
  );
  image.tables.apply(changes(1));
  writeDurably(path.join(place.directory, 'store.sqlite'), snapshotBytes({ ...image, generation: 1 }));
  writeDurably(
    path.join(place.directory, 'journal-1-0.log'),
    encodeEntry({ format, sequence: 1, at: 1, changes: changes(2) }),
  );
  return place;
}

test('an upgrade replays the old journal, backs up, migrates once and adds what is new', async () => {
  const place = await oldStore();
  const steps = [...migrations, rename];
  const store = await reopen(place, steps);
  expect(store.find('task', { lookedAt: null })).toEqual([task(1), task(2)]);
  expect(store.count('revert')).toBe(0);
  addTasks(store, 3, 3);
  await store.close();
  expect(numbersIn(await reopen(place, steps))).toEqual([1, 2, 3]);
  await expect(Store.open(place)).rejects.toMatchObject({ code: 'version' });

  const older = placeIn(scratch());
  writeDurably(
    path.join(older.backups, 'backup-1-1.sqlite'),
    fs.readFileSync(path.join(place.backups, 'backup-1-1.sqlite')),
  );
  expect(await bestRecovery(older)).toMatchObject({ tasks: 2 });
});

test('a large store of an older format is upgraded whole, and its old backup goes with the first deleted task', async () => {
  const root = scratch();
  fs.cpSync(path.join(fixtures, 'format-2'), root, { recursive: true });
  const place = placeIn(root);
  const image = await readSnapshot(place.dist, path.join(place.directory, 'store.sqlite'), 2);
  const large = task(900, { goal: 'private '.repeat(400_000) });
  image.tables.apply([put('task', large)]);
  writeDurably(path.join(place.directory, 'store.sqlite'), snapshotBytes(image));

  const store = await reopen(place);
  expect(store.get('task', large.id).goal === large.goal).toBe(true);
  store.commit([remove('task', large.id)]);
  await store.snapshot();
  expect(Object.keys(filesUnder(place.backups))).toEqual(['backup-2-1.sqlite']);
});

test('a migration that fails leaves the store as it was', async () => {
  const place = await oldStore();
  const before = filesUnder(place.directory);
  const steps = [...migrations, rename, (tables) => tables.run('DROP TABLE nowhere')];
  await expect(Store.open(place, steps)).rejects.toThrow(/could not be upgraded.*nowhere/);
  expect(filesUnder(place.directory)).toEqual(before);
});

test('there is no upgrade without a backup', async () => {
  const place = await oldStore();
  const before = filesUnder(place.directory);
  fs.writeFileSync(place.backups, 'in the way');
  await expect(Store.open(place, [...migrations, rename])).rejects.toMatchObject({ code: 'store-write' });
  expect(filesUnder(place.directory)).toEqual(before);
});

test('a store that has no column for a field is refused, rather than losing the field', async () => {
  await expect(Store.open(await oldStore())).rejects.toThrow(/no place for .*task\.title/);
});

test('the records have not changed since their format was fixed', () => {
  const promised = fs.readFileSync(path.join(fixtures, `format-${format}/schema.txt`), 'utf8');
  const advice =
    'Add a migration if this format is released. Then run: npm run build && npx tsx test/support/store/write-fixture.ts';
  expect(describeSchema(), advice).toEqual(promised.trimEnd().split('\n'));
});

test.each(fs.readdirSync(fixtures).filter((name) => name.startsWith('format-')))(
  'a store of %s opens with all its records',
  async (name) => {
    const root = scratch();
    fs.cpSync(path.join(fixtures, name), root, { recursive: true });
    const store = await reopen(placeIn(root));
    for (const [kind, records] of Object.entries(
      JSON.parse(fs.readFileSync(path.join(root, 'records.json'), 'utf8')),
    )) {
      expect(store.find(kind)).toMatchObject(records);
    }
  },
);
