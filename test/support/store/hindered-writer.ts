import { put } from '../../../src/store/change';
import { Store } from '../../../src/store/store';
import { placeIn, task } from './samples';

// Commits a task for each goal length that it is given, and prints what came of each and what memory then holds.

async function main() {
  const { root, lengths } = JSON.parse(process.argv[2]);
  // Permissions do not bind root.
  if (process.getuid() === 0) process.setuid(65534);
  const place = placeIn(root, __dirname);
  const store = await Store.open(place);
  const outcomes = lengths.map((length, index) => {
    try {
      store.commit([put('task', task(100 + index, { goal: 'x'.repeat(length) }))]);
      return 'saved';
    } catch (error) {
      return `${error.code}: ${error.message}`;
    }
  });
  const numbers = store.find('task').map(({ number }) => number);
  await store.close();
  console.log(JSON.stringify({ outcomes, numbers, warnings: place.warnings }));
}

void main();
