import fs from 'node:fs';
import { expect, test } from 'vitest';
import { AgentSettings } from '../../../src/model/agent';
import { homeAt } from '../../../src/platform/paths';
import { Catalog, PersonFile } from '../../../src/store/catalog';
import { scratch } from '../../support/scratch';
import { filesUnder } from '../../support/store/samples';

const entry = (id, fields = {}) => ({
  id,
  name: id,
  root: `/${id}`,
  storeDirectory: `/stores/${id}`,
  trusted: true,
  settings: AgentSettings.parse({}),
  ...fields,
});
const readJson = (file) => JSON.parse(fs.readFileSync(file, 'utf8'));

function newCatalog() {
  const home = homeAt(scratch());
  const catalog = Catalog.open(home);
  catalog.save(entry('shop', { repository: '/shop/.git' }));
  catalog.nextTaskNumber();
  return { home, catalog };
}

test('projects are saved, replaced in place and forgotten, in a private file', () => {
  const { home, catalog } = newCatalog();
  for (const saved of [entry('blog'), entry('wiki'), entry('shop', { name: 'Shop' })]) catalog.save(saved);
  catalog.forget('blog');
  catalog.projects()[0].name = 'changed by a caller';
  expect(() => catalog.save(entry('../up'))).toThrow('is not valid');
  for (const from of [catalog, Catalog.open(home)]) {
    expect(from.projects()).toEqual([entry('shop', { name: 'Shop' }), entry('wiki')]);
  }
  expect(fs.statSync(home.catalog).mode & 0o077).toBe(0);
});

test('a task number is never given twice', () => {
  const { home, catalog } = newCatalog();
  expect(catalog.reserveTaskNumbers(10)).toBe(2);
  catalog.raiseTaskNumber(5);
  expect(catalog.nextTaskNumber()).toBe(12);
  catalog.raiseTaskNumber(40);
  catalog.forget('shop');
  expect(Catalog.open(home).nextTaskNumber()).toBe(41);
});

test.each(['', '{"version": 1, "proj', '{"version": 1}', 'null'])(
  'the damaged catalog %j gives way to its backup, and is kept',
  (text) => {
    const { home } = newCatalog();
    fs.writeFileSync(home.catalog, text);
    const catalog = Catalog.open(home);
    expect(catalog.projects()).toHaveLength(1);
    expect(catalog.nextTaskNumber()).toBe(2);
    expect(Object.values(filesUnder(home.root))).toContain(text);
    expect(readJson(home.catalog).lastTaskNumber).toBe(2);
  },
);

test('a deleted catalog comes back from its backup', () => {
  const { home } = newCatalog();
  fs.rmSync(home.catalog);
  expect(Catalog.open(home).nextTaskNumber()).toBe(2);
});

test.each([
  ['store-damaged', 'noise'],
  ['version', '{"version": 2}'],
])('a catalog that cannot be used is reported as %s and left untouched', (code, text) => {
  const { home } = newCatalog();
  fs.writeFileSync(home.catalog, text);
  if (code === 'store-damaged') fs.writeFileSync(`${home.catalog}.backup`, text);
  const before = filesUnder(home.root);
  expect(() => Catalog.open(home)).toThrow(
    expect.objectContaining({ code, message: expect.stringContaining(home.catalog) }),
  );
  expect(filesUnder(home.root)).toEqual(before);
});

test('a write that fails changes nothing in memory', () => {
  const { home, catalog } = newCatalog();
  fs.mkdirSync(`${home.catalog}.draft`);
  expect(() => catalog.forget('shop')).toThrow(expect.objectContaining({ code: 'store-write' }));
  expect(catalog.projects()).toHaveLength(1);
  expect(Catalog.open(home).projects()).toHaveLength(1);
});

test('the person keeps their id and their focus', () => {
  const home = homeAt(scratch());
  const { id } = PersonFile.open(home).get();
  expect(PersonFile.open(home).get().id).toBe(id);
  PersonFile.open(home).set({ id, focus: { task: 3, at: 1 } });
  expect(PersonFile.open(home).get()).toMatchObject({ id, focus: { task: 3, at: 1 } });
});
