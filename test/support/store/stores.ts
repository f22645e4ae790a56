import fs from 'node:fs';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { put } from '../../../src/store/change';
import { Store } from '../../../src/store/store';
import { scratch } from '../scratch';
import { placeIn, task } from './samples';

/** A new store with tasks 1 to `tasks`, one commit each. It is closed when the test ends. */
export async function newStore(tasks = 0) {
  const place = placeIn(scratch());
  const store = closedAtEnd(await Store.create(place));
  addTasks(store, 1, tasks);
  return { place, store };
}

export async function reopen(place, migrations?) {
  return closedAtEnd(await Store.open(place, migrations));
}

export function addTasks(store, from, to) {
  for (let number = from; number <= to; number++) store.commit([put('task', task(number))]);
}

/** A copy of an open store's files: what a kill at this moment would leave. */
export function afterKill(place) {
  const root = scratch();
  fs.cpSync(path.dirname(place.directory), root, { recursive: true });
  return placeIn(root);
}

export const numbersIn = (store) => store.pick('task', ['number']).map(({ number }) => number);
export const upTo = (last) => Array.from({ length: last }, (_, index) => index + 1);

function closedAtEnd(store) {
  onTestFinished(() => store.close());
  return store;
}
