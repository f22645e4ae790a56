import fs from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { setEnvironmentData } from 'node:worker_threads';
import { put } from '../../../src/store/change';
import { recover } from '../../../src/store/recovery';
import { Store } from '../../../src/store/store';
import { killAtStep } from './kill-at-step';
import { markingMigrations } from './marking-migrations';
import { placeIn, task } from './samples';

// Commits tasks until it is killed, and prints the number of each once it is acknowledged.

const { root, dist, worker, during, step, upgrades } = JSON.parse(process.argv[2]);
const print = fs.writeSync;

async function main() {
  const place = placeIn(root, dist);
  setEnvironmentData('doom', { worker, step: during === 'snapshot' ? step : Infinity });
  if (during === 'migration' || during === 'recovery') killAtStep(step);
  if (during === 'recovery') await recover(place);
  const store = await Store.open(place, markingMigrations(upgrades));
  if (during === 'seal') killAtStep(step);
  if (during === 'install') killAtStep(step, 'in the background');

  for (let number = store.count('task') + 1, commits = 1; ; number++, commits++) {
    const project = { ...store.get('project', 'shop'), name: String(number) };
    store.commit([
      put('task', task(number, { goal: 'ğ'.repeat((number * 37) % 700) })),
      put('project', project),
    ]);
    print(1, `${number}\n`);
    if (place.warnings.length > 0) throw new Error(place.warnings.join('\n'));
    if (commits === 2 && during !== 'append')
      void store.snapshot().then(() => process.kill(process.pid, 'SIGKILL'));
    await (during === 'snapshot' || during === 'install'
      ? new Promise((resolve) => setTimeout(resolve, 5))
      : nextTurn());
  }
}

void main();
