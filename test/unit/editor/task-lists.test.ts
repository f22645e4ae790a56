import { expect, test } from 'vitest';
import { TaskLists } from '../../../src/editor/tree/task-lists';

const shop = { id: 'shop' };
const task = (number, more = {}) => ({
  number,
  title: `Task ${number}`,
  project: shop,
  status: 'open',
  ...more,
});

/** The tree's list of `count` tasks, and the number of times that the owner has been asked for a page since. */
async function opened(count, waiting = 0) {
  const stored = Array.from({ length: count }, (_, at) =>
    task(at + 1, at < waiting && { waiting: { state: 'written' } }),
  );
  const asked = { pages: 0 };
  const lists = new TaskLists({
    call(_name, { offset, limit }) {
      asked.pages++;
      return Promise.resolve(stored.slice(offset, offset + limit));
    },
  });
  const list = await lists.get('shop', 'current');
  asked.pages = 0;
  return { list, asked, change: (number, now) => lists.refresh(new Map([[number, now]]), [shop]) };
}

test('a change within a task changes its row and reads no list', async () => {
  const { list, asked, change } = await opened(3);
  await change(2, task(2, { title: 'Renamed' }));
  await change(9, task(9, { project: { id: 'one that is folded' } }));
  expect(list.shown.map(({ title }) => title)).toEqual(['Task 1', 'Renamed', 'Task 3']);
  expect(asked.pages).toBe(0);
});

test.each([
  ['is new', 4, task(4)],
  ['is deleted', 2, undefined],
  ['is closed', 2, task(2, { status: 'done' })],
  ['waits', 2, task(2, { waiting: { state: 'written' } })],
])('a task that %s has the list read again', async (_, number, now) => {
  const { asked, change } = await opened(3);
  await change(number, now);
  expect(asked.pages).toBe(1);
});

test('more is offered only when there is more', async () => {
  expect((await opened(50)).list.hasMore).toBe(false);
  const { list } = await opened(51);
  expect([list.shown.length, list.hasMore]).toEqual([50, true]);
  await list.extend();
  expect([list.shown.length, list.hasMore]).toEqual([51, false]);
});

test('a long backlog does not push the tasks at work off the first page', async () => {
  const { list } = await opened(122, 120);
  expect([list.shown.map(({ number }) => number), list.hasMore]).toEqual([[121, 122], false]);
});
