import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { put, remove } from '../../../src/store/change';
import { MemoryIndex } from '../../../src/store/word-index';
import { searchIndexer } from '../../../src/work/search/search-index';
import { task } from '../../support/store/samples';
import { afterKill, newStore, reopen, upTo } from '../../support/store/stores';

/** All that an index says, in a form that can be compared. */
function contentsOf(index) {
  const words = index.words('').map((word) => [word, Object.fromEntries(index.holders(word))]);
  return {
    cards: Object.fromEntries(index.cards),
    words: Object.fromEntries(words.filter(([, holders]) => Object.keys(holders).length > 0)),
  };
}

test('after any commits, snapshots and kills, an index says what one built afresh would', async () => {
  const number = fc.integer({ min: 1, max: 4 });
  const text = fc
    .subarray(['ant', 'antler', 'bee', 'çay', '猫', 'x'.repeat(39) + '𝒳'])
    .map((words) => words.join(' '));
  const fact = (id, owner, text) => ({
    id: `f${id}`,
    taskId: `t${owner}`,
    kind: 'remembered',
    text,
    createdAt: 1,
  });
  const change = fc.oneof(
    fc
      .tuple(number, text, fc.nat(1))
      .map(([id, goal, more]) => put('task', task(id, { goal, number: id + 10 * more }))),
    fc.tuple(number, number, text).map((parts) => put('fact', fact(...parts))),
    fc.tuple(fc.constantFrom('task', 'fact'), number).map(([kind, id]) => remove(kind, kind[0] + id)),
  );
  const step = fc.oneof(
    { weight: 12, arbitrary: fc.array(change, { maxLength: 4 }) },
    fc.constantFrom('snapshot', 'snapshot', 'kill'),
  );
  let { place, store } = await newStore();
  for (const each of fc.sample(step, { seed: 3, numRuns: 80 })) {
    if (each === 'snapshot') await store.snapshot();
    else if (each === 'kill') store = await reopen((place = afterKill(place)));
    else store.commit(each);
    const fresh = new MemoryIndex();
    for (const one of store.find('task')) fresh.put(one.number, await searchIndexer.read(store, one));
    expect(contentsOf(await store.index(searchIndexer))).toEqual(contentsOf(fresh));
  }
  expect(place.warnings).toEqual([]);
});

test('a new owner reads only the tasks that changed since the snapshot, unless the indexer has changed', async () => {
  const { place, store } = await newStore(5);
  await store.snapshot();
  store.commit([put('task', task(2, { goal: 'zebra' }))]);
  const again = await reopen(afterKill(place));
  for (const [version, numbers] of [
    [searchIndexer.version, [2]],
    [searchIndexer.version + 1, upTo(5)],
  ]) {
    const read = vi.fn(searchIndexer.read);
    const index = await again.index({ ...searchIndexer, version, read });
    expect(read.mock.calls.map(([, each]) => each.number)).toEqual(numbers);
    expect([index.holders('task').size, index.words('zeb')]).toEqual([5, ['zebra']]);
  }
});
